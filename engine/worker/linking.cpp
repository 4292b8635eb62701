#include "engine/worker/linking.hpp"

#include <algorithm>
#include <deque>
#include <span>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/call_graph.hpp"
#include "engine/compile/compile_commands.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/compile/flags.hpp"
#include "engine/compile/nvlink.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/text_file.hpp"
#include "engine/worker/shared_users.hpp"

namespace spillway {
namespace {

/// The project's other relocatable files, which are compiled only when they might be needed.
class OtherFiles {
public:
    OtherFiles(const Build& build, const Source& source, const CompileAlone& compile_alone)
        : build_(build), source_(source), compile_alone_(compile_alone) {}

    /// Takes files that define the symbols, until each has one. False if that took none.
    bool take_definitions(std::vector<std::string> symbols) {
        list_once();
        const auto mentions_one = [&](const File& file) {
            return std::ranges::any_of(symbols, [&](const auto& symbol) {
                return file.source.text.contains(unqualified_name(without_parameters(readable_signature(symbol))));
            });
        };
        std::vector<File*> order;
        for (const bool is_likely : {true, false})
            for (File& file : files_)
                if (!file.is_taken && mentions_one(file) == is_likely) order.push_back(&file);
        const std::size_t had = taken.size();
        for (std::span<File*> rest = order; !rest.empty() && !symbols.empty();) {
            const auto batch = rest.first(std::min<std::size_t>(rest.size(), core_count()));
            rest = rest.subspan(batch.size());
            compile(batch);
            for (File* file : batch)
                if (std::erase_if(symbols, [&](const auto& symbol) { return file->exports.contains(symbol); }) > 0)
                    take(*file);
        }
        return taken.size() > had;
    }

    /// Takes the files of the same target, any of which may hold a function that is called through a pointer.
    void take_target() {
        list_once();
        std::vector<File*> wanted;
        for (File& file : files_)
            if (file.is_of_same_target && !file.is_taken) wanted.push_back(&file);
        compile(wanted);
        for (File* file : wanted)
            if (file->build) take(*file);
    }

    /// Takes the files of the same target that may use a __shared__ variable of this file, or of one that is taken.
    void take_sharers() {
        for (auto names = names_sharing_memory(build_, source_); !names.empty();) {
            list_once();
            std::vector<File*> wanted;
            for (File& file : files_)
                if (file.is_of_same_target && !file.is_taken &&
                    std::ranges::any_of(names, [&](const auto& name) { return file.source.text.contains(name); }))
                    wanted.push_back(&file);
            compile(wanted);
            names.clear();
            for (File* file : wanted) {
                if (!file->build) continue;
                take(*file);
                names.merge(names_sharing_memory(*file->build, file->source));
            }
        }
    }

    std::vector<const Build*> taken;
    std::string problem;  // the first file that could not be read or compiled

private:
    struct File {
        Source source;
        CompileOptions options;
        bool is_of_same_target = false;
        bool is_tried = false;
        bool is_taken = false;
        std::optional<Build> build;  // if it has compiled
        std::set<std::string> exports;
    };

    void note(const std::string& trouble) {
        if (problem.empty()) problem = trouble;
    }

    void take(File& file) {
        file.is_taken = true;
        file.build->headers.push_back({file.build->unit_path, file.source.path});  // to the linked build it is one
        taken.push_back(&*file.build);
    }

    void compile(std::span<File*> batch) {
        std::vector<Result<Build>> builds(batch.size(), cancelled());
        parallel_for(batch.size(), [&](std::size_t i) {
            if (!batch[i]->is_tried) builds[i] = compile_alone_(batch[i]->source, batch[i]->options);
        });
        for (std::size_t i = 0; i < batch.size(); ++i) {
            if (std::exchange(batch[i]->is_tried, true)) continue;
            if (!builds[i] || !builds[i]->succeeded) {
                note(fmt("{} does not compile: {}", batch[i]->source.path.filename().string(),
                         builds[i] ? first_error(*builds[i]) : builds[i].error().message));
                continue;
            }
            batch[i]->exports = exported_symbols(builds[i]->cubin);
            batch[i]->build = std::move(*builds[i]);
        }
    }

    /// What the user put over this file's own entry goes over the others' too: the target, a cap and defines.
    [[nodiscard]] CompileOptions adapted(CompileOptions options, const CompileOptions& own_entry) const {
        const CompileOptions& chosen = build_.options;
        options.compiler = build_.compiler;
        options.arch = chosen.arch;
        options.cap = chosen.cap == built_cap(chosen) ? built_cap(options) : chosen.cap;
        for (const Define& macro : chosen.defines)
            if (!std::ranges::contains(own_entry.defines, macro)) define(options, macro);
        return options;
    }

    void list_once() {
        if (std::exchange(is_listed_, true) || build_.options.link_commands.empty()) return;
        auto commands = read_commands_near(build_.options.link_commands, source_.path);
        if (!commands) return note(commands.error().message);
        if (commands->empty()) return;
        const CompileCommand nearest = commands->front();
        const bool is_own = nearest.file == real_path(source_.path);
        const CompileOptions own_entry =
            is_own ? options_of(nearest).value_or(ProjectOptions{}).options : build_.options;
        // Two programs of one project may define the same name. Their objects are in different folders.
        std::ranges::stable_sort(*commands, std::greater(),
                                 [&](const CompileCommand& each) { return common_depth(each.output, nearest.output); });
        std::set<fs::path> seen{real_path(source_.path)};
        for (const CompileCommand& command : *commands) {
            const auto project = options_of(command);
            if (!project || !project->options.relocatable || !seen.insert(command.file).second) continue;
            const auto file = read_text_file(command.file);
            if (!file) note(file.error().message);
            if (file)
                files_.push_back(
                    {{command.file, file->text, source_.edited_headers},
                     adapted(project->options, own_entry),
                     before(command.output.native(), ".dir/") == before(nearest.output.native(), ".dir/") ||
                         !command.output.native().contains(".dir/")});
        }
    }

    const Build& build_;
    const Source& source_;
    const CompileAlone& compile_alone_;
    bool is_listed_ = false;
    std::deque<File> files_;
};

void take_figures(Kernel& kernel, const LinkedKernel& linked, const Arch& arch) {
    Resources& used = kernel.resources;
    used.is_lower_bound = false;
    used.registers = linked.registers;
    // For sm_90 alone, nvlink counts the shared memory that the system reserves in each block that has any.
    constexpr int reserved_bytes = 1024;
    used.shared_bytes =
        linked.shared_bytes - (arch.capability == 90 && linked.shared_bytes >= reserved_bytes ? reserved_bytes : 0);
    if (linked.barriers) used.barriers = linked.barriers;
    kernel.stack.undefined.clear();  // the device runtime's
    if (!used.unbounded_stack && !kernel.stack.calls_indirectly) kernel.stack.bytes = linked.stack_bytes;
    if (kernel.stack.bytes) used.callee_stack_bytes = std::max(0, *kernel.stack.bytes - used.frame.stack_bytes);
}

std::string why_not_linked(const Result<LinkOutput>& output, const Build& build, const OtherFiles& others) {
    if (!output) return output.error().message;
    if (output->undefined.empty()) return output->problem + ".";
    std::vector<std::string> names;
    for (const std::string& symbol : output->undefined) names.push_back(readable_signature(symbol));
    return fmt(
        "{} {} not defined{}", join(names, ", "), names.size() == 1 ? "is" : "are",
        build.options.link_commands.empty()
            ? " in this file. Take the options from the project's compile_commands.json, to link with its other files."
            : " in any of the project's relocatable files. " + others.problem);
}

}  // namespace

Result<> link_build(Build& build, const Source& source, const Toolchain& toolchain, const CompileAlone& compile_alone,
                    const std::stop_token& stop) {
    if (build.kernels.empty()) return {};
    OtherFiles others(build, source, compile_alone);
    const auto link = [&](const std::vector<std::string>& only) {
        std::vector<std::string> cubins{build.cubin};
        for (const Build* other : others.taken) cubins.push_back(other->cubin);
        return run_nvlink(toolchain, build.options.arch, cubins, only, stop);
    };
    const auto calls_indirectly = [](const Kernel& kernel) { return kernel.stack.calls_indirectly; };
    if (std::ranges::any_of(build.kernels, calls_indirectly)) others.take_target();
    others.take_sharers();
    auto output = link({});
    while (output && !output->undefined.empty() && others.take_definitions(output->undefined)) output = link({});

    CallGraph graph;
    for (const Function& function : build.functions) graph.try_emplace(function.symbol, function);
    for (const Build* other : others.taken)
        for (const Function& function : other->functions) graph.try_emplace(function.symbol, function);
    std::vector<std::string> complete;
    for (Kernel& kernel : build.kernels) {
        trace_calls(kernel, graph);
        kernel.resources.is_lower_bound = true;
        if (kernel.stack.undefined.empty()) complete.push_back(kernel.symbol);
    }
    const bool is_linked = output && !output->cubin.empty();
    if (!is_linked) {
        build.diagnostics.push_back({Severity::warning,
                                     source.path,
                                     {},
                                     {},
                                     fmt("Device linking failed: {}", trim(why_not_linked(output, build, others)))});
        if (output && !complete.empty() && complete.size() < build.kernels.size()) output = link(complete);
    }
    if (stop.stop_requested()) return cancelled();

    for (const LinkedKernel& linked : output ? output->kernels : std::vector<LinkedKernel>()) {
        const auto kernel = std::ranges::find(build.kernels, linked.symbol, &Kernel::symbol);
        // What a pointer leads to may be in a file that is not here.
        const bool may_lack_callees = build.options.link_commands.empty() || !others.problem.empty();
        if (kernel == build.kernels.end()) continue;
        take_figures(*kernel, linked, build.options.arch);
        kernel->resources.is_lower_bound = kernel->stack.calls_indirectly && may_lack_callees;
    }
    for (Kernel& kernel : build.kernels)
        if (kernel.resources.is_lower_bound) kernel.stack.bytes.reset();
    if (!is_linked) return {};
    build.cubin = std::move(output->cubin);
    set_constant_bytes(build.cubin, build.kernels);
    for (const Build* other : others.taken) {
        build.linked_cubins.push_back(other->cubin);
        build.headers.insert(build.headers.end(), other->headers.begin(), other->headers.end());
    }
    return {};
}

}  // namespace spillway
