#include "engine/job/doctor.hpp"

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/loading.hpp"
#include "engine/report/table.hpp"
#include "engine/results/json.hpp"
#include "engine/worker/compile_pool.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway::cli {

Result<int> doctor(const Arguments& arguments, const std::stop_token& stop) {
    SPILLWAY_LET(launcher, chosen_launcher(arguments.source, stop));
    Machine machine{.toolchain = find_toolchain(arguments.toolkit), .gpus = launcher.gpus(stop)};
    if (machine.toolchain) machine.versions = CompilePool(*machine.toolchain).versions(stop);
    Table table{{{}, {}, {}}};
    Json checks = Json::array();
    int status = exit_done;
    for (const auto& [part, health, found, remedy] : diagnose(machine)) {
        table.rows.push_back({{{health_names[health]}, {part}, {found}}});
        if (!remedy.empty()) table.rows.push_back({{{}, {}, {remedy}}});
        checks.push_back(
            {{"part", part}, {"status", health_names[health]}, {"found", found}, {"remedy", text_or_null(remedy)}});
        if (health == Health::broken) status = exit_missing;
    }
    print(arguments.json ? json_text({{"format", json_format}, {"checks", checks}}) : to_text(table));
    return status;
}

}  // namespace spillway::cli
