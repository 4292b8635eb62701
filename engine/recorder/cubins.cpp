#include "engine/recorder/cubins.hpp"

#include <ranges>

#include "engine/compile/cubin.hpp"

namespace spillway::recorder {

void Cubins::add(const CUpti_ModuleResourceData& module) {
    loaded_[module.moduleId] = {std::make_shared<const std::string>(module.pCubin, module.cubinSize)};
}

void Cubins::erase(std::uint32_t id) {
    loaded_.erase(id);
}

void Cubins::assign(std::uint32_t id, CUmodule module) {
    if (const auto found = loaded_.find(id); found != loaded_.end()) found->second.module = module;
}

std::shared_ptr<const std::string> Cubins::find(CUmodule module, const std::string& symbol) {
    for (const CUmodule owner : {module, CUmodule()})
        for (Loaded& each : loaded_ | std::views::values | std::views::reverse)
            if (each.module == owner && functions_with_sections(*each.cubin).contains(symbol)) {
                each.module = module;
                return each.cubin;
            }
    return nullptr;
}

}  // namespace spillway::recorder
