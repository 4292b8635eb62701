#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "engine/base/text.hpp"
#include "engine/remote/remote.hpp"
#include "engine/results/json.hpp"
#include "engine/table/columns.hpp"

namespace spillway::cli {

Result<int> remote(const Arguments& arguments) {
    const RemoteArguments& asked = arguments.remote;
    if (asked.action == RemoteAction::add) {
        SPILLWAY_LET(made, make_remote(asked.name, asked.command));
        SPILLWAY_LET(saved, read_remotes());
        SPILLWAY_TRY(save_remote(made));
        if (const auto old = std::ranges::find(saved, made.name, &Remote::name); old != saved.end() && *old != made)
            tell(fmt("{} was: {}", old->name, old->command));
        tell(fmt("Saved {0} as: {1}\n'spillway doctor --remote {0}' tries it.", made.name, made.command));
        return exit_done;
    }
    if (asked.action == RemoteAction::remove) return remove_remote(asked.name).transform([] { return exit_done; });

    SPILLWAY_LET(remotes, read_remotes());
    const Columns<Remote> columns{{"name", &Remote::name, Column{}}, {"command", &Remote::command, Column{}}};
    if (remotes.empty()) tell("There are no remotes. Add one with: spillway remote add NAME 'ssh HOST'");
    if (arguments.json) print(json_text({{"format", json_format}, {"remotes", json_of(columns, remotes)}}));
    if (!arguments.json && !remotes.empty()) print(to_text(table_of(columns, remotes)));
    return exit_done;
}

}  // namespace spillway::cli
