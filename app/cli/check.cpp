#include "engine/check/check.hpp"

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/loading.hpp"
#include "engine/base/text.hpp"
#include "engine/results/json.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway::cli {
namespace {

Result<Requirements> requirements_of(const CheckArguments& arguments) {
    Requirements wanted{arguments.max_registers, arguments.max_local_bytes, arguments.min_occupancy};
    if (!arguments.baseline.empty()) {
        SPILLWAY_LET(baseline, read_baseline(arguments.baseline));
        wanted.baseline = std::move(baseline);
    }
    if (!wanted.has_limit() && !wanted.baseline && arguments.save_baseline.empty())
        return bad_input(
            "There is nothing to check. Give --max-regs, --max-local, --min-occupancy, --baseline or --save-baseline.");
    return wanted;
}

std::string as_json(const Sizing& sizing, const Requirements& wanted, const std::vector<CheckMessage>& messages,
                    bool passed) {
    const Build& build = sizing.build;
    Json root{{"format", json_format},
              {"passed", passed},
              {"compiler", compiler_names[build.compiler]},
              {"compiler_version", build.compiler_version},
              {"arch", build.options.arch.name()},
              {"cap", or_null(build.options.cap)},
              {"limits",
               {{"max_regs", or_null(wanted.max_registers)},
                {"max_local", or_null(wanted.max_local_bytes)},
                {"min_occupancy", or_null(wanted.min_occupancy)}}},
              {"diagnostics", diagnostics_json(build.diagnostics)},
              {"kernels", Json::array()},
              {"messages", Json::array()}};
    for (const SizedKernel& sized : sizing.kernels) {
        const Kernel& kernel = sized.kernel;
        Json entry{{"name", kernel.name},
                   {"symbol", kernel.symbol},
                   {"signature", kernel.signature},
                   {"file", sized.file},
                   {"line", sized.line}};
        add_resources(entry, kernel.resources);
        entry.update({{"local_bytes", or_null(sized.footprint.local_bytes)},
                      {"spill_bytes", or_null(sized.footprint.spill_bytes)},
                      {"block", or_null(sized.footprint.block)},
                      {"launch_guessed", sized.footprint.launch_is_guessed}});
        add_occupancy(entry, sized.occupancy);
        root["kernels"].push_back(entry);
    }
    for (const auto& [rule, diagnostic, kernel, value, limit] : messages) {
        Json entry = diagnostics_json({diagnostic}).front();
        entry.update({{"rule", rule_names[rule]},
                      {"kernel", text_or_null(kernel)},
                      {"value", or_null(value)},
                      {"limit", or_null(limit)}});
        root["messages"].push_back(entry);
    }
    return json_text(root);
}

std::string as_text(const Sizing& sizing, const std::vector<CheckMessage>& messages) {
    std::string text;
    for (const CheckMessage& message : messages) text += to_string(message) + "\n";
    const Build& build = sizing.build;
    const std::size_t errors = count_errors(messages);
    return text + fmt("{} {} ({}, {}, {})\n", sizing.file.filename().string(),
                      errors > 0 ? "fails with " + count_of(errors, "error", "errors") : "passes",
                      count_of(sizing.kernels.size(), "kernel", "kernels"),
                      compiler_label(build.compiler, build.compiler_version), build.options.arch.name());
}

}  // namespace

Result<int> check(const Arguments& arguments, const std::stop_token& stop) {
    SPILLWAY_LET(wanted, requirements_of(arguments.check));
    SourceArguments source = arguments.source;
    if (source.arch.empty() && wanted.baseline) source.arch = wanted.baseline->arch.name();
    SPILLWAY_LET(job, load_job_to_compile(source, arguments.inspect.block, stop));
    if (!arguments.check.save_baseline.empty())
        SPILLWAY_TRY(check_not_input(arguments.check.save_baseline, inputs_of(source, job)));
    SPILLWAY_LET(toolchain, find_toolchain(arguments.toolkit));
    CompilePool pool(toolchain);
    SPILLWAY_LET(sizing, size_kernels(pool, job, source.kernel.empty() ? Coverage::whole_file : Coverage::jobs_kernel,
                                      wanted.baseline.value_or(Baseline{}).kernels, stop));
    SPILLWAY_LET(messages, check_kernels(sizing, wanted));
    const bool passed = sizing.build.succeeded && count_errors(messages) == 0;

    const std::string& saved = arguments.check.save_baseline;
    if (!saved.empty() && passed) SPILLWAY_TRY(save_baseline(sizing, saved));
    if (arguments.json) {
        print(as_json(sizing, wanted, messages, passed));
    } else {
        tell(sizing.build.diagnostics);
        if (sizing.build.succeeded) print(as_text(sizing, messages));
    }
    if (!saved.empty())
        tell(fmt("{} {}.", passed ? "Saved the baseline in" : "The check failed, so nothing is saved in", saved));
    return passed ? exit_done : exit_failed;
}

}  // namespace spillway::cli
