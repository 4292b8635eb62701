#pragma once

#include "engine/job/doctor.hpp"
#include "engine/remote/host.hpp"
#include "engine/worker/compile_pool.hpp"
#include "gui/session/gpu_queue.hpp"
#include "gui/session/job_runner.hpp"

namespace spillway::gui {

struct Setup {
    fs::path toolkit;  // empty to look in the usual places
    std::vector<std::string> launch_worker = local_worker_command();
    std::vector<std::string> compile_worker = local_worker_command();
    RemoteOptions remote;
};

/// The toolkit and the GPUs. What they can do is found out in the background.
class Tools : public QObject {
    Q_OBJECT
public:
    explicit Tools(Setup setup);

    void use_toolkit(const fs::path& folder);

    /// Fails if there is no toolkit.
    [[nodiscard]] const Result<std::shared_ptr<CompilePool>>& pool() const { return pool_; }
    /// Its GPUs are the remote's, while one is in use.
    [[nodiscard]] const Machine& machine() const { return machine_; }
    [[nodiscard]] const Result<std::vector<Gpu>>& local_gpus() const { return local_gpus_; }
    [[nodiscard]] bool knows_gpus() const { return knows_gpus_; }
    /// Every architecture that the compiler has, with the "a" and "f" targets.
    [[nodiscard]] std::vector<Arch> architectures() const;

    /// The only source of launchers.
    [[nodiscard]] GpuQueue& gpu_queue() { return gpu_queue_; }

    /// Connects, and asks for its GPUs. None goes back to this machine's.
    void use_remote(std::optional<Remote> remote);
    [[nodiscard]] const std::optional<Remote>& remote() const { return remote_; }
    [[nodiscard]] ConnectionStage connection_stage() const { return connection_stage_; }

    [[nodiscard]] const Result<std::vector<Remote>>& saved_remotes() const { return saved_remotes_; }
    void reload_remotes();
    [[nodiscard]] Result<> save_remote(const Remote& remote);
    [[nodiscard]] Result<> remove_remote(const std::string& name);

signals:
    /// The saved ones, the one in use, or how far its connection has come.
    void remotes_changed();
    void toolkit_changed();
    void versions_found();
    void gpus_found();

private:
    void show_gpus(const Result<std::vector<Gpu>>& gpus, bool are_known);

    Setup setup_;
    Machine machine_;
    Result<std::shared_ptr<CompilePool>> pool_;
    bool knows_gpus_ = false;
    Result<std::vector<Gpu>> local_gpus_;
    bool knows_local_gpus_ = false;
    Result<std::vector<Remote>> saved_remotes_ = read_remotes();
    std::optional<Remote> remote_;
    ConnectionStage connection_stage_ = ConnectionStage::closed;
    std::uint64_t hosts_made_ = 0;
    std::shared_ptr<RemoteHost> host_;
    GpuQueue gpu_queue_{setup_.launch_worker};
    JobRunner versions_runner_;
    JobRunner gpus_runner_;
    JobRunner remote_runner_;
};

}  // namespace spillway::gui
