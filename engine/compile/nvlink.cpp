#include "engine/compile/nvlink.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/system/process.hpp"

namespace spillway {

Result<LinkOutput> run_nvlink(const Toolchain& toolchain, const Arch& arch, const std::vector<std::string>& cubins,
                              const std::vector<std::string>& only, const std::stop_token& stop) {
    if (toolchain.nvlink.empty())
        return fail(ErrorKind::missing, "The toolkit has no nvlink. Install its cuda-nvcc package.");
    SPILLWAY_LET(scratch, TempFolder::create());
    Command command{{toolchain.nvlink, "-v", "-arch=" + arch.name(), "-o", "linked.cubin"}, scratch.path()};
    for (std::size_t i = 0; i < cubins.size(); ++i) {
        command.arguments.push_back(fmt("{}.cubin", i));
        SPILLWAY_TRY(write_file(scratch.path() / command.arguments.back(), cubins[i], Sync::no));
    }
    if (!toolchain.device_runtime.empty())
        command.arguments.insert(command.arguments.end(), {"-cpu-arch=X86_64", toolchain.device_runtime});
    for (const std::string& symbol : only) command.arguments.push_back("-kernels-used=" + symbol);
    SPILLWAY_LET(finished, run(command, Seconds(120), stop));

    LinkOutput output;
    if (finished.status == 0) {
        SPILLWAY_LET(cubin, read_file(scratch.path() / "linked.cubin"));
        return LinkOutput{std::move(cubin), parse_nvlink_report(finished.output)};
    }
    for (const auto line : split(finished.output, '\n')) {
        if (output.problem.empty() && (line.starts_with("nvlink error") || line.starts_with("nvlink fatal")))
            output.problem = trim(after(line, ":"));
        const std::string symbol(before(after(line, "Undefined reference to '"), "'"));
        if (!symbol.empty() && !std::ranges::contains(output.undefined, symbol)) output.undefined.push_back(symbol);
    }
    if (output.problem.empty()) output.problem = fmt("nvlink ended with status {}", finished.status);
    return output;
}

}  // namespace spillway
