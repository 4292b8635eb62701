#include "engine/worker/linking.hpp"

#include <algorithm>
#include <deque>
#include <span>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/call_graph.hpp"
#include "engine/compile/compile_commands.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/compile/cubin_sections.hpp"
#include "engine/compile/flags.hpp"
#include "engine/compile/nvlink.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/text_file.hpp"
#include "engine/source/tokens.hpp"
#include "engine/worker/shared_users.hpp"

namespace spillway {
namespace {

std::string bare_name(const std::string& symbol) {
    return unqualified_name(without_parameters(readable_signature(symbol)));
}

/// Whether the text has the name, a parameter list and then a body.
bool may_define(std::string_view text, const std::string& name) {
    if (!text.contains(name)) return false;
    const auto tokens = tokenize(text);
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
        if (tokens[i].text != name || tokens[i + 1].text != "(") continue;
        std::size_t next = matching_bracket(tokens, i + 1) + 1;
        while (next < tokens.size() && tokens[next].kind == TokenKind::word) ++next;
        if (next < tokens.size() && (tokens[next].text == "{" || tokens[next].text == ":" || tokens[next].text == "->"))
            return true;
    }
    return false;
}

/// Templates and inline functions are weak, and the same wherever they are defined.
bool is_weak_in(std::string_view cubin, const std::string& symbol) {
    return std::ranges::any_of(symbols_of(cubin), [&](const auto& each) {
        return each.first == symbol && ELF64_ST_BIND(each.second.st_info) == STB_WEAK;
    });
}

fs::path target_of_object(const fs::path& object) {
    return object.native().contains(".dir/") ? fs::path(before(object.native(), ".dir/")) : object.parent_path();
}

/// The project's other relocatable files, which are compiled only when they might be needed.
class OtherFiles {
public:
    OtherFiles(const Build& build, const Source& source, const CompileAlone& compile_alone)
        : build_(build), source_(source), compile_alone_(compile_alone) {}

    /// Takes files that define the symbols, until each has one. False if that took none.
    bool take_definitions(std::vector<std::string> symbols) {
        list_once();
        const std::size_t had = taken.size();
        std::erase_if(symbols, [&](const std::string& symbol) { return take_likely_definition(symbol); });
        const auto mentions_one = [&](File& file) {
            return std::ranges::any_of(symbols,
                                       [&](const auto& symbol) { return text_of(file).contains(bare_name(symbol)); });
        };
        std::vector<File*> order;
        for (const bool is_likely : {true, false})
            for (File& file : files_)
                if (!symbols.empty() && !file.is_taken && mentions_one(file) == is_likely) order.push_back(&file);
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
            if (file.is_of_same_target && file.is_first_entry && !file.is_taken) wanted.push_back(&file);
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
                if (file.is_of_same_target && file.is_first_entry && !file.is_taken &&
                    std::ranges::any_of(names, [&](const auto& name) { return text_of(file).contains(name); }))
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

    /// The linker keeps any one copy of a template or an inline function, and a file with other options may have
    /// another.
    bool has_other_copies() {
        std::vector<std::string> weak;
        for (const Function& function : build_.functions)
            if (!std::ranges::contains(build_.kernels, function.symbol, &Kernel::symbol) &&
                is_weak_in(build_.cubin, function.symbol))
                weak.push_back(function.symbol);
        if (weak.empty()) return false;
        list_once();
        std::vector<File*> wanted;
        for (File& file : files_)
            if (const CompileOptions options = options_of(*file.command, {}).value_or(ProjectOptions{}).options;
                file.is_of_same_target &&
                (options.defines != own_options_.defines || options.flags != own_options_.flags ||
                 options.fast_math != own_options_.fast_math))
                wanted.push_back(&file);
        compile(wanted);
        for (const File* file : wanted)
            for (const std::string& symbol : file->build ? weak : std::vector<std::string>())
                if (const auto code = instructions_of(file->build->cubin, symbol);
                    !code.empty() && code != instructions_of(build_.cubin, symbol)) {
                    ambiguity = fmt("{} compiles {} to other code, and the linker may keep either copy.",
                                    file->source.path.filename().string(), readable_signature(symbol));
                    return true;
                }
        return false;
    }

    std::vector<const Build*> taken;
    std::string problem;    // the first file that could not be read or compiled
    std::string ambiguity;  // the first function that several files define

private:
    struct File {
        Source source;  // with no text until that is needed
        const CompileCommand* command = nullptr;
        bool is_of_same_target = false;
        bool is_first_entry = true;  // of its source
        bool is_read = false;
        bool is_tried = false;
        bool is_taken = false;
        std::optional<Build> build;  // if it has compiled
        std::set<std::string> exports;
    };

    void note(const std::string& trouble) {
        if (problem.empty()) problem = trouble;
    }

    const std::string& text_of(File& file) {
        if (!std::exchange(file.is_read, true)) {
            auto read = read_text_file(file.source.path);
            if (!read) note(read.error().message);
            if (read) file.source.text = std::move(read->text);
        }
        return file.source.text;
    }

    /// Looks at every file whose text defines the symbol. A database does not say which objects are linked together, so
    /// only their folders can decide between two.
    bool take_likely_definition(const std::string& symbol) {
        const auto defines = [&](const File& file) { return file.exports.contains(symbol); };
        if (std::ranges::any_of(files_, [&](const File& file) { return file.is_taken && defines(file); })) return true;
        std::vector<File*> found;
        for (const std::string name = bare_name(symbol); File& file : files_)
            if (!file.is_taken && may_define(text_of(file), name)) found.push_back(&file);
        compile(found);
        std::erase_if(found, [&](const File* file) { return !defines(*file); });
        if (found.empty()) return false;
        const auto is_elsewhere = [&](const File* file) {
            return target_of_object(file->command->output) != target_of_object(own_output_);
        };
        if (!std::ranges::all_of(found, is_elsewhere)) std::erase_if(found, is_elsewhere);
        if (ambiguity.empty() && is_elsewhere(found.front()) && is_in_a_program(*found.front()->command))
            ambiguity = fmt("{} is defined only in {}, which belongs to another program.", readable_signature(symbol),
                            found.front()->source.path.filename().string());
        const auto other = std::ranges::find_if(
            found, [&](const File* file) { return file->build->ptx != found.front()->build->ptx; });
        if (other != found.end() && ambiguity.empty() && !is_weak_in(found.front()->build->cubin, symbol))
            ambiguity =
                fmt("{} is defined in both {} and {}, and the database does not say which is linked with this file.",
                    readable_signature(symbol), found.front()->command->output.filename().string(),
                    (*other)->command->output.filename().string());
        take(*found.front());
        return true;
    }

    /// Whether its CMake target has a main function.
    [[nodiscard]] bool is_in_a_program(const CompileCommand& command) const {
        return command.output.native().contains(".dir/") &&
               std::ranges::any_of(database_->commands, [&](const CompileCommand& each) {
                   return target_of_object(each.output) == target_of_object(command.output) &&
                          defines_main(read_text_file(each.file).value_or(TextFile{}).text);
               });
    }

    void take(File& file) {
        file.is_taken = true;
        file.build->headers.push_back({file.build->unit_path, file.source.path});  // to the linked build it is one
        taken.push_back(&*file.build);
    }

    void compile(std::span<File*> batch) {
        std::vector<Result<Build>> builds(batch.size(), cancelled());
        for (File* file : batch) text_of(*file);
        parallel_for(batch.size(), [&](std::size_t i) {
            if (batch[i]->is_tried) return;
            builds[i] = options_of(*batch[i]->command, database_->path).and_then([&](const ProjectOptions& project) {
                return compile_alone_(batch[i]->source, adapted(project.options));
            });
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
    [[nodiscard]] CompileOptions adapted(CompileOptions options) const {
        const CompileOptions& chosen = build_.options;
        options.link_commands.clear();
        options.compiler = build_.compiler;
        options.arch = chosen.arch;
        options.cap = chosen.cap == built_cap(chosen) ? built_cap(options) : chosen.cap;
        for (const Define& macro : chosen.defines)
            if (!std::ranges::contains(own_options_.defines, macro)) define(options, macro);
        return options;
    }

    /// Of several entries for this file, it is the one with most of the build's defines and no others.
    void find_own_entry() {
        own_options_ = build_.options;
        std::optional<std::size_t> most;
        for (const CompileCommand& command : database_->commands_for(source_.path)) {
            const CompileOptions options = options_of(command, {}).value_or(ProjectOptions{}).options;
            const std::vector<Define>& defines = options.defines;
            const bool fits = std::ranges::all_of(
                defines, [&](const Define& macro) { return std::ranges::contains(build_.options.defines, macro); });
            if (const std::size_t score = fits ? defines.size() + 1 : 0; score > most)
                std::tie(most, own_options_, own_output_) = std::tie(score, options, command.output);
        }
    }

    void list_once() {
        if (std::exchange(is_listed_, true) || build_.options.link_commands.empty()) return;
        const auto database = read_database(build_.options.link_commands);
        if (!database) return note(database.error().message);
        database_ = *database;
        auto commands = database_->cuda_commands_near(source_.path);
        if (commands.empty()) return;
        own_output_ = commands.front()->output;
        find_own_entry();
        // Two programs of one project may define the same name. Their objects are in different folders.
        std::ranges::stable_sort(commands, std::greater(),
                                 [&](const CompileCommand* each) { return common_depth(each->output, own_output_); });
        const fs::path own_file = real_path(source_.path);
        std::set<fs::path> seen;
        for (const CompileCommand* command : commands) {
            if (command->file == own_file || !options_of(*command, {}).value_or(ProjectOptions{}).options.relocatable)
                continue;
            const std::string& output = command->output.native();
            files_.push_back(
                {{command->file, {}, source_.edited_headers},
                 command,
                 before(output, ".dir/") == before(own_output_.native(), ".dir/") || !output.contains(".dir/"),
                 seen.insert(command->file).second});
        }
    }

    const Build& build_;
    const Source& source_;
    const CompileAlone& compile_alone_;
    bool is_listed_ = false;
    std::shared_ptr<const Database> database_;
    CompileOptions own_options_;  // that this file's entry has
    fs::path own_output_;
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
    std::set<std::string> calls_others;
    const bool has_other_copies = others.has_other_copies();
    for (const Kernel& kernel : build.kernels)
        if (has_other_copies || !kernel.stack.undefined.empty()) calls_others.insert(kernel.symbol);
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
        kernel->resources.is_lower_bound = (kernel->stack.calls_indirectly && may_lack_callees) ||
                                           (!others.ambiguity.empty() && calls_others.contains(kernel->symbol));
    }
    if (!others.ambiguity.empty())
        build.diagnostics.push_back(
            {Severity::warning, source.path, {}, {}, "Device linking is ambiguous: " + others.ambiguity});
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
