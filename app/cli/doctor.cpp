#include "engine/job/doctor.hpp"

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "engine/report/checkup_report.hpp"
#include "engine/results/json.hpp"
#include "engine/worker/compile_pool.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway::cli {

Result<int> doctor(const Arguments& arguments, const Context& context) {
    const std::stop_token& stop = context.stop;
    SPILLWAY_LET(launcher, context.engine.launcher(stop));
    Machine machine{.toolchain = find_toolchain(arguments.toolkit), .gpus = launcher->gpus(stop)};
    if (machine.toolchain) machine.versions = CompilePool(*machine.toolchain).versions(stop);
    const std::vector<Checkup> checkups = diagnose(machine);
    print(arguments.json ? json_text(checkups_json(checkups)) : checkups_text(checkups));
    return std::ranges::contains(checkups, Health::broken, &Checkup::health) ? exit_missing : exit_done;
}

}  // namespace spillway::cli
