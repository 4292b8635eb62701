#include "engine/check/footprint.hpp"

#include <algorithm>
#include <map>

#include "engine/base/text.hpp"
#include "engine/compile/ptx_module.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/sweep/launching.hpp"

namespace spillway {
namespace {

/// Two functions that are called one after the other use the same stack, so frames add up only along a chain.
class StackDepths {
public:
    StackDepths(const PtxModule& module, const Resources& resources) : module_(module), resources_(resources) {}

    /// The kernel must not recurse.
    int below(const std::string& symbol) {
        if (const auto known = depths_.find(symbol); known != depths_.end()) return known->second;
        int deepest = 0;
        for (const std::string& callee : module_.functions.at(symbol).calls)
            if (module_.functions.contains(callee)) deepest = std::max(deepest, frame_of(callee) + below(callee));
        return depths_[symbol] = deepest;
    }

private:
    [[nodiscard]] int frame_of(const std::string& symbol) const {
        const auto callee = std::ranges::find(resources_.callees, symbol, &Callee::symbol);
        return callee == resources_.callees.end() ? 0 : callee->frame.stack_bytes;
    }

    const PtxModule& module_;
    const Resources& resources_;
    std::map<std::string, int> depths_;
};

int spill_bytes(const Resources& resources) {
    int bytes = resources.frame.spill_store_bytes + resources.frame.spill_load_bytes;
    for (const Callee& callee : resources.callees)
        bytes += callee.frame.spill_store_bytes + callee.frame.spill_load_bytes;
    return bytes;
}

std::vector<std::string> unseen_calls(const PtxModule& module, const Kernel& kernel) {
    constexpr auto of_the_driver = std::to_array<std::string_view>({"vprintf", "malloc", "free", "__assertfail"});
    std::vector<std::string> callers = module.callees(kernel.symbol);
    callers.push_back(kernel.symbol);
    std::vector<std::string> unseen;
    for (const std::string& caller : callers)
        for (const std::string& callee : module.functions.at(caller).calls) {
            if (module.functions.contains(callee) || std::ranges::contains(of_the_driver, callee)) continue;
            const std::string call = callee.starts_with('%') ? "through a pointer"
                                                             : fmt("to {}, which is in another file",
                                                                   without_parameters(readable_signature(callee)));
            if (!std::ranges::contains(unseen, call)) unseen.push_back(call);
        }
    return unseen;
}

/// A function's first line information is its own head. Unlike the text, that knows overloads, macros and headers.
void locate(SizedKernel& sized, const Build& build, const PtxModule& module,
            const std::vector<std::string_view>& ptx_lines) {
    const PtxFunction& function = module.functions.at(sized.kernel.symbol);
    for (int number = function.first_line; number < function.last_line; ++number) {
        const std::string_view line = trim(ptx_lines[number]);
        if (!line.starts_with(".loc\t")) continue;
        const std::string_view operands = trim(after(line, ".loc"));
        const auto file = module.files.find(leading_integer(operands).value_or(0));
        if (file == module.files.end()) return;
        if (file->second != build.unit_path) {
            if (!is_file(file->second)) return;
            sized.file = fs::path(file->second).lexically_normal();
        }
        sized.line = std::max(leading_integer(after(operands, " ")).value_or(1), 1);
        return;
    }
}

void add_occupancy(SizedKernel& sized, const Arch& arch, const Planning& planning) {
    if (!planning.shape) {
        sized.why_no_occupancy = planning.plan.error().message;
        return;
    }
    if (const auto fits = check_block_for(sized.kernel, planning.shape->block); !fits) {
        sized.why_no_occupancy = fits.error().message;
        return;
    }
    for (const std::string& guess : guesses_in(planning.fields))
        if (guess.starts_with("launch.shared ") ||
            (guess.starts_with("launch.block ") && !sized.kernel.entry.required_block))
            sized.guesses.push_back(guess);
    sized.demand = demand_of(sized.kernel.resources, *planning.shape);
    sized.occupancy = occupancy_of(arch, sized.kernel.resources, *planning.shape);
    if (!sized.occupancy) sized.why_no_occupancy = fmt("The calculator does not know {}.", arch.name());
    sized.footprint.block = sized.demand->threads;
    sized.footprint.launch_is_guessed = !sized.guesses.empty();
    sized.footprint.occupancy = sized.occupancy.transform([](const Occupancy& known) { return known.fraction; });
}

}  // namespace

Result<Sizing> size_kernels(CompilePool& pool, const Job& job, Coverage coverage, const std::stop_token& stop) {
    SPILLWAY_LET(build, compile_job(pool, job, stop));
    Sizing sizing{.file = job.source.path, .is_whole_file = coverage == Coverage::whole_file};
    const auto chosen = find_kernel(build, job.kernel);
    if (build.succeeded && !chosen && (!sizing.is_whole_file || build.kernels.empty()))
        return std::unexpected(chosen.error());

    const Outline outline = outline_of(job.source, job.options.include_folders);
    const PtxModule module = parse_ptx_module(build.ptx);
    const auto ptx_lines = split(build.ptx, '\n');
    for (const Kernel& kernel : build.kernels) {
        if (!sizing.is_whole_file && &kernel != *chosen) continue;
        const Resources& used = kernel.resources;
        SizedKernel sized{.footprint = {.name = unique_name(build, kernel),
                                        .signature = kernel.signature,
                                        .registers = used.registers,
                                        .spill_bytes = spill_bytes(used)},
                          .kernel = kernel,
                          .file = job.source.path,
                          .unseen_calls = unseen_calls(module, kernel)};
        if (!used.unbounded_stack && sized.unseen_calls.empty())
            sized.footprint.local_bytes = used.frame.stack_bytes + StackDepths(module, used).below(kernel.symbol);
        locate(sized, build, module, ptx_lines);
        Planning planning = plan_launch(job.experiment, {build, kernel, outline});
        if (!planning.shape)  // it may use a value that only the parameters give
            planning = plan_job(pool, job, build, kernel, std::nullopt, stop).value_or(planning);
        add_occupancy(sized, build.options.arch, planning);
        sizing.kernels.push_back(std::move(sized));
    }
    if (stop.stop_requested()) return cancelled();
    if (build.succeeded && sizing.is_whole_file)
        sizing.templates = uninstantiated_templates(outline_of(job.source.text), build);
    sizing.build = std::move(build);
    return sizing;
}

}  // namespace spillway
