#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/recorder/libraries.hpp"

namespace spillway::recorder {

/// The cubins that the program has loaded. CUPTI gives each with a number of its own, and not with its CUmodule.
class Cubins {
public:
    using Bytes = std::shared_ptr<const std::string>;

    void add(const CUpti_ModuleResourceData& module);
    void erase(std::uint32_t id);

    /// Learns from a call that has succeeded which module or library its handles belong to. `loaded` are the cubins
    /// that were loaded during it.
    void note(CUpti_CallbackId function, std::string_view name, const void* parameters,
              const std::vector<std::uint32_t>& loaded);

    /// Says that the cubin with this id is that of a module or a function.
    void assign(std::uint32_t id, const void* handle);

    /// The different cubins that the function may come from: its own if that is known, and otherwise all that define
    /// `symbol`. Several files of a program can each have a static kernel of the same name.
    [[nodiscard]] std::vector<Bytes> candidates(CUfunction function, CUmodule module, const std::string& symbol) const;

    /// The fat binary of the library that one of these handles comes from, if that is part of the program's own files
    /// and so is still in memory. Otherwise null.
    [[nodiscard]] const void* image_of(std::initializer_list<const void*> handles) const;

private:
    struct Loaded {
        Bytes cubin;
        const void* owner = nullptr;  // its module, or one of its functions
    };

    std::map<std::uint32_t, Loaded> loaded_;
    std::map<const void*, const void*> images_;  // by library, and by each kernel, function and module got from it
};

}  // namespace spillway::recorder
