#include "engine/remote/bundle.hpp"

#include <algorithm>
#include <array>

#include "engine/base/hash.hpp"
#include "engine/base/text.hpp"
#include "engine/capture/program_run.hpp"
#include "engine/system/process.hpp"
#include "engine/system/shell.hpp"

namespace spillway {
namespace {

/// These must match the server's loader, and so are the server's own.
bool is_c_library(std::string_view name) {
    return std::ranges::contains(std::to_array<std::string_view>({"libc", "libm", "libdl", "libpthread", "librt"}),
                                 before(name, "."));
}

// The braces make sh read all of it before it runs any, and nothing is sent until it asks. So no byte of a file can
// be taken for a command. Versions that have not been used for a month are removed.
constexpr std::string_view script_head = R"sh({
say() { printf '\n%s-says: %s\n' spillway "$*"; }
refuse() { say refused "$@"; exit 1; }
[ -t 0 ] && refuse "It has a terminal, which would garble the data. Leave out -t or --pty, or give ssh -T."
[ "$(uname -sm)" = "Linux x86_64" ] || refuse "It is $(uname -sm), and the worker is built for Linux x86_64."
case $XDG_CACHE_HOME in /*) ;; *) unset XDG_CACHE_HOME ;; esac
root=${XDG_CACHE_HOME:-${HOME:-/dev/null}/.cache}/spillway/workers
if ! mkdir -p "$root" 2>/dev/null || [ ! -w "$root" ]; then
    root=${TMPDIR:-/tmp}/spillway.workers.$(id -u)
    mkdir -p -m 700 "$root" && [ -O "$root" ] && [ ! -L "$root" ] ||
        refuse "It has no writable folder for the worker. Put 'env XDG_CACHE_HOME=FOLDER' at the end of the command."
fi
has() { [ -f "$1" ] && [ "$(wc -c <"$1")" -eq "$2" ]; }
take() {
    has "$home/$1" "$2" && return
    mkdir -p "$home/${1%/*}" && draft=$(mktemp "$home/draft.XXXXXX") && say want "$1" &&
        head -c "$2" >"$draft" && has "$draft" "$2" && chmod 700 "$draft" && mv -f "$draft" "$home/$1" && return
    rm -f "$draft"
    refuse "The worker could not be copied to $home. See whether the disk or your quota is full."
}
)sh";

constexpr std::string_view script_tail = R"sh(touch "$home"
find "$root" -mindepth 1 -maxdepth 1 -name 'version-*' -mtime +30 -exec rm -rf {} + 2>/dev/null
say ready
export LD_LIBRARY_PATH="$home/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
)sh";

}  // namespace

Result<Bundle> bundle_of(const fs::path& worker) {
    SPILLWAY_LET(program, read_file(worker));
    Bundle bundle{{{"bin/spillway-worker", std::move(program)}}};
    SPILLWAY_LET(listing, run({{"env", "LD_TRACE_LOADED_OBJECTS=1", worker}}, Seconds(20)));
    for (const auto line : split(listing.output, '\n')) {
        const std::string_view name = trim(before(line, " => "));
        if (!line.contains(" => /") || name.contains('/') || is_c_library(name)) continue;
        SPILLWAY_LET(library, read_file(before(after(line, " => "), " (0x")));
        bundle.files.push_back({fmt("lib/{}", name), std::move(library)});
    }
    if (auto recorder = read_file(worker.parent_path() / recorder_library_name))
        bundle.files.push_back({fmt("bin/{}", recorder_library_name), std::move(*recorder)});
    std::string hashes;
    for (const auto& [name, bytes] : bundle.files) hashes += fmt("{} {}\n", name, hash_of(bytes));
    bundle.version = fmt("{:016x}", hash_of(hashes));
    return bundle;
}

std::string start_up_script(const Bundle& bundle, const std::vector<std::string>& arguments) {
    std::string script = fmt("{}home=$root/version-{}\n", script_head, bundle.version);
    for (const auto& [name, bytes] : bundle.files) script += fmt("take {} {}\n", shell_quoted(name), bytes.size());
    script += fmt("{}exec \"$home/{}\"", script_tail, bundle.files.front().name);
    for (const std::string& argument : arguments) script += " " + shell_quoted(argument);
    return script + "\n}\n";
}

}  // namespace spillway
