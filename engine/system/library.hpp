#pragma once

#include <string>

#include <dlfcn.h>

#include "engine/base/result.hpp"

namespace spillway {

/// A shared library that stays loaded for the life of the process.
class Library {
public:
    [[nodiscard]] static Result<Library> open(const std::string& name) {
        if (name.empty()) return fail(ErrorKind::missing, "No library was named.");  // dlopen would give this program
        void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
        if (handle == nullptr) return fail(ErrorKind::missing, dlerror());
        return Library(handle);
    }

    template <class Function>
    [[nodiscard]] Result<> bind(Function*& function, const char* symbol) const {
        function = reinterpret_cast<Function*>(dlsym(handle_, symbol));
        if (function == nullptr) return fail(ErrorKind::missing, dlerror());
        return {};
    }

private:
    explicit Library(void* handle) : handle_(handle) {}
    void* handle_;
};

}  // namespace spillway

/// The symbol that a header's macros turn `name` into: cuMemAlloc is cuMemAlloc_v2.
#define SPILLWAY_SYMBOL(name) SPILLWAY_SYMBOL_TEXT(name)
#define SPILLWAY_SYMBOL_TEXT(name) #name
