#include "engine/recorder/cubins.hpp"

#include <ranges>

#include <dlfcn.h>

#include "engine/compile/cubin.hpp"

namespace spillway::recorder {

void Cubins::add(const CUpti_ModuleResourceData& module) {
    loaded_[module.moduleId] = {std::make_shared<const std::string>(module.pCubin, module.cubinSize)};
}

void Cubins::erase(std::uint32_t id) {
    loaded_.erase(id);
}

void Cubins::note(CUpti_CallbackId function, std::string_view name, const void* parameters,
                  const std::vector<std::uint32_t>& loaded) {
    const auto inherit = [&](const void* handle, const void* from) {
        images_[handle] = image_of({from});
        return handle;
    };
    const void* owner = nullptr;
    if (name.starts_with("cuModuleLoad")) {  // each gives the module first
        owner = **static_cast<CUmodule* const*>(parameters);
    } else if (function == CUPTI_DRIVER_TRACE_CBID_cuLibraryLoadData) {
        const auto& call = *static_cast<const cuLibraryLoadData_params*>(parameters);
        Dl_info file{};
        images_[*call.library] = dladdr(call.code, &file) != 0 ? call.code : nullptr;
    } else if (function == CUPTI_DRIVER_TRACE_CBID_cuLibraryGetKernel) {
        const auto& call = *static_cast<const cuLibraryGetKernel_params*>(parameters);
        inherit(*call.pKernel, call.library);
    } else if (function == CUPTI_DRIVER_TRACE_CBID_cuLibraryGetModule) {
        const auto& call = *static_cast<const cuLibraryGetModule_params*>(parameters);
        owner = inherit(*call.pMod, call.library);
    } else if (function == CUPTI_DRIVER_TRACE_CBID_cuKernelGetFunction) {
        const auto& call = *static_cast<const cuKernelGetFunction_params*>(parameters);
        owner = inherit(*call.pFunc, call.kernel);
    }
    if (owner != nullptr && loaded.size() == 1) assign(loaded.front(), owner);
}

void Cubins::assign(std::uint32_t id, const void* handle) {
    if (const auto found = loaded_.find(id); found != loaded_.end()) found->second.owner = handle;
}

std::vector<Cubins::Bytes> Cubins::candidates(CUfunction function, CUmodule module, const std::string& symbol) const {
    const auto defines_it = [&](const Loaded& each) { return functions_with_sections(*each.cubin).contains(symbol); };
    for (const Loaded& each : loaded_ | std::views::values)
        if ((each.owner == module || each.owner == function) && defines_it(each)) return {each.cubin};
    std::vector<Bytes> found;
    for (const Loaded& each : loaded_ | std::views::values)
        if (defines_it(each) && std::ranges::none_of(found, [&](const Bytes& other) { return *other == *each.cubin; }))
            found.push_back(each.cubin);
    return found;
}

const void* Cubins::image_of(std::initializer_list<const void*> handles) const {
    for (const void* handle : handles)
        if (const auto found = images_.find(handle); found != images_.end() && found->second != nullptr)
            return found->second;
    return nullptr;
}

}  // namespace spillway::recorder
