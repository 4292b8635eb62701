#pragma once

#include <map>
#include <memory>

#include "engine/recorder/libraries.hpp"

namespace spillway::recorder {

/// The cubins that the program has loaded. CUPTI gives each with a number of its own, and not with its CUmodule.
class Cubins {
public:
    void add(const CUpti_ModuleResourceData& module);
    void erase(std::uint32_t id);

    /// Says that the cubin with this id is the module's.
    void assign(std::uint32_t id, CUmodule module);

    /// A module that has none assigned takes the newest free one that defines `symbol`: a library's module is loaded
    /// for its first launch. Null if there is none.
    [[nodiscard]] std::shared_ptr<const std::string> find(CUmodule module, const std::string& symbol);

private:
    struct Loaded {
        std::shared_ptr<const std::string> cubin;
        CUmodule module = nullptr;
    };

    std::map<std::uint32_t, Loaded> loaded_;
};

}  // namespace spillway::recorder
