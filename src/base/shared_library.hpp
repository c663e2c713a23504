#pragma once

#include <functional>
#include <string>
#include <vector>

namespace quadrel {

/// A library loaded at run time, so that the program starts on a machine without it. It is never unloaded.
class SharedLibrary {
public:
    /// Throws an InputError that says why a library will not do.
    using Check = std::function<void(const SharedLibrary&)>;

    /// Loads the first of `names` that is there and passes `check`. If none does, it throws an InputError that has the
    /// objections of `check`, and ends with `cure`.
    SharedLibrary(const std::vector<std::string>& names, const std::string& cure, const Check& check = {});

    /// Loads the library `name` from this one's folder, if it is there. That is for a library that asks for another by
    /// its bare name, which the system's search path may not have.
    void load_neighbour(const std::string& name) const;

    /// The one of `names` that was loaded.
    [[nodiscard]] const std::string& name() const { return name_; }

    template <class Function>
    [[nodiscard]] Function find(const char* symbol) const {
        return reinterpret_cast<Function>(address_of(symbol));
    }

private:
    [[nodiscard]] void* address_of(const char* symbol) const;

    std::string name_;
    void* handle_ = nullptr;
};

// Declares a member that points to the function `name` of the member `library`. A header may define `name` as a
// macro for a versioned symbol, so it is expanded before it is quoted.
#define QUADREL_QUOTE(name) #name
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared
#define QUADREL_IMPORT(name) decltype(&::name) name = library.find<decltype(&::name)>(QUADREL_QUOTE(name))

}  // namespace quadrel
