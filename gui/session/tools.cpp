#include "gui/session/tools.hpp"

#include "engine/worker/compile_pool.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway::gui {

Tools::Tools(Setup setup) : setup_(std::move(setup)) {
    machine_.gpus = local_gpus_ = fail(ErrorKind::missing, "Spillway is still looking for a GPU.");
    use_toolkit(setup_.toolkit);
    gpus_runner_.start([this, worker = setup_.launch_worker](const std::stop_token& stop, const JobRunner::Post& post) {
        post([this, gpus = Launcher(worker).gpus(stop)] {
            local_gpus_ = gpus;
            knows_local_gpus_ = true;
            if (!remote_) show_gpus(gpus, true);
            emit remotes_changed();
        });
    });
}

void Tools::show_gpus(const Result<std::vector<Gpu>>& gpus, bool are_known) {
    machine_.gpus = gpus;
    knows_gpus_ = are_known;
    emit gpus_found();
}

void Tools::use_remote(std::optional<Remote> remote) {
    remote_ = std::move(remote);
    connection_stage_ = ConnectionStage::closed;
    const auto observer = [this, number = ++hosts_made_](ConnectionStage stage) {
        const auto show = [this, number, stage] {
            if (number == hosts_made_) connection_stage_ = stage;
            emit remotes_changed();
        };
        QMetaObject::invokeMethod(this, show, Qt::QueuedConnection);
    };
    auto old =
        std::exchange(host_, remote_ ? std::make_shared<RemoteHost>(*remote_, observer, setup_.remote) : nullptr);
    gpu_queue_.use_host(host_);
    remote_runner_.start(
        [this, old = std::move(old), host = host_](const std::stop_token& stop, const JobRunner::Post& post) mutable {
            old.reset();  // closing a connection takes a moment
            if (host) post([this, gpus = host->gpus(stop)] { show_gpus(gpus, true); });
        });
    if (remote_)
        show_gpus(fail(ErrorKind::missing, "Spillway is still connecting to " + remote_->name + "."), false);
    else
        show_gpus(local_gpus_, knows_local_gpus_);
}

void Tools::reload_remotes() {
    saved_remotes_ = read_remotes();
    emit remotes_changed();
}

Result<> Tools::save_remote(const Remote& remote) {
    return spillway::save_remote(remote).transform([this] { reload_remotes(); });
}

Result<> Tools::remove_remote(const std::string& name) {
    return spillway::remove_remote(name).transform([this] { reload_remotes(); });
}

void Tools::use_toolkit(const fs::path& folder) {
    machine_.toolchain = find_toolchain(folder);
    machine_.versions = ToolVersions{};
    pool_ = machine_.toolchain.transform(
        [this](const Toolchain& found) { return std::make_shared<CompilePool>(found, setup_.compile_worker); });
    emit toolkit_changed();
    versions_runner_.start([this, pool = pool_](const std::stop_token& stop, const JobRunner::Post& post) {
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
