#include "base/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <filesystem>
#include <set>

#include "quadrel/error.hpp"

namespace quadrel {

SharedLibrary::SharedLibrary(const std::vector<std::string>& names, const std::string& cure, const Check& check) {
    std::set<void*> tried;  // several names may lead to one file
    std::vector<std::string> objections;
    for (const std::string& name : names) {
        name_ = name;
        handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
        if (handle_ == nullptr || !tried.insert(handle_).second) continue;
        try {
            if (check) check(*this);
            return;
        } catch (const InputError& error) {
            objections.emplace_back(error.what());
        }
    }
    if (objections.empty()) objections.push_back(names.front() + " could not be loaded");
    throw InputError(fmt::format("{}; {}", fmt::join(objections, "; "), cure));
}

void SharedLibrary::load_neighbour(const std::string& name) const {
    const link_map* loaded = nullptr;
    if (dlinfo(handle_, RTLD_DI_LINKMAP, &loaded) != 0) return;
    dlopen(std::filesystem::path(loaded->l_name).replace_filename(name).c_str(), RTLD_NOW | RTLD_LOCAL);
}

void* SharedLibrary::address_of(const char* symbol) const {
    void* address = dlsym(handle_, symbol);
    if (address == nullptr) throw InputError(fmt::format("{} is too old: it lacks {}", name_, symbol));
    return address;
}

}  // namespace quadrel
