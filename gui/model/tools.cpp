#include "gui/model/tools.hpp"

#include "engine/worker/launcher.hpp"

namespace spillway::gui {

Tools::Tools(Setup setup) : setup_(std::move(setup)) {
    machine_.gpus = fail(ErrorKind::missing, "Spillway is still looking for a GPU.");
    use_toolkit(setup_.toolkit);
    gpus_lane_.start([this, worker = setup_.launch_worker](const std::stop_token& stop, const Lane::Post& post) {
        post([this, gpus = Launcher(worker).gpus(stop)] {
            machine_.gpus = gpus;
            knows_gpus_ = true;
            emit gpus_found();
        });
    });
}

void Tools::use_toolkit(const fs::path& folder) {
    machine_.toolchain = find_toolchain(folder);
    machine_.versions = ToolVersions{};
    pool_ = machine_.toolchain.transform(
        [this](const Toolchain& found) { return std::make_shared<CompilePool>(found, setup_.compile_worker); });
    emit toolkit_changed();
    versions_lane_.start([this, pool = pool_](const std::stop_token& stop, const Lane::Post& post) {
        post([this, versions = pool.and_then([&](const auto& found) { return found->versions(stop); })] {
            machine_.versions = versions;
            emit versions_found();
        });
    });
}

std::vector<Arch> Tools::architectures() const {
    std::vector<Arch> all;
    for (const int capability : machine_.versions.value_or(ToolVersions{}).capabilities) {
        all.push_back({capability});
        if (capability >= 90) all.push_back({capability, "a"});
        if (capability >= 100) all.push_back({capability, "f"});
    }
    return all;
}

}  // namespace spillway::gui
