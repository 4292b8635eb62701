#pragma once

#include "engine/sweep/doctor.hpp"
#include "engine/worker/compile_pool.hpp"
#include "gui/model/lane.hpp"

namespace spillway::gui {

struct Setup {
    fs::path toolkit;  // empty to look in the usual places
    std::vector<std::string> launch_worker = local_worker_command();
    std::vector<std::string> compile_worker = local_worker_command();
};

/// The toolkit and the GPUs. What they can do is found out in the background.
class Tools : public QObject {
    Q_OBJECT
public:
    explicit Tools(Setup setup);

    void use_toolkit(const fs::path& folder);

    /// Fails if there is no toolkit.
    [[nodiscard]] const Result<std::shared_ptr<CompilePool>>& pool() const { return pool_; }
    [[nodiscard]] const std::vector<std::string>& launch_worker() const { return setup_.launch_worker; }
    [[nodiscard]] const Machine& machine() const { return machine_; }
    [[nodiscard]] bool knows_gpus() const { return knows_gpus_; }
    /// Every architecture that the compiler has, with the "a" and "f" targets.
    [[nodiscard]] std::vector<Arch> architectures() const;

signals:
    void toolkit_changed();
    void versions_found();
    void gpus_found();

private:
    Setup setup_;
    Machine machine_;
    Result<std::shared_ptr<CompilePool>> pool_;
    bool knows_gpus_ = false;
    Lane versions_lane_;
    Lane gpus_lane_;
};

}  // namespace spillway::gui
