#include "base/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "quadrel/error.hpp"

namespace quadrel {

SharedLibrary::SharedLibrary(const std::vector<std::string>& names, const std::string& cure) {
    for (const std::string& name : names) {
        name_ = name;
        handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
        if (handle_ != nullptr) return;
    }
    throw InputError(fmt::format("{} could not be loaded; {}", names.front(), cure));
}

void SharedLibrary::preload(const std::string& name) {
    dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
}

void* SharedLibrary::address_of(const char* symbol) const {
    void* address = dlsym(handle_, symbol);
    if (address == nullptr) throw InputError(fmt::format("{} is too old: it lacks {}", name_, symbol));
    return address;
}

}  // namespace quadrel
