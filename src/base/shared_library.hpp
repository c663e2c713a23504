#pragma once

#include <string>
#include <vector>

namespace quadrel {

/// A library loaded at run time, so that the program starts on a machine without it. It is never unloaded.
class SharedLibrary {
public:
    /// Loads the first of `names` that is there, or throws an InputError that ends with `cure`.
    SharedLibrary(const std::vector<std::string>& names, const std::string& cure);

    /// Loads `name` if it is there, so that a library which asks for it later gets it from where we would.
    static void preload(const std::string& name);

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
