#include "app/cli/commands.hpp"
#include "app/mcp/answers.hpp"
#include "app/mcp/server.hpp"
#include "engine/api/readable_folders.hpp"
#include "engine/base/text.hpp"
#include "engine/job/capturing.hpp"
#include "engine/job/input.hpp"
#include "engine/report/capture_text.hpp"
#include "engine/report/program_report.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway::mcp {
namespace {

constexpr const char* instructions =
    "Spillway compiles and measures CUDA kernels. To make one faster: call capture once to record the program's "
    "launches, "
    "then profile to see where the time goes, and try_edit for each idea. Only try_edit and optimize check a change's "
    "output. No tool writes your files: make an edit yourself once it has passed.";

Json typed(const char* type, const char* description) {
    return {{"type", type}, {"description", description}};
}

Json source_properties(const Json& more) {
    Json properties{
        {"file", typed("string", "A CUDA source, or a Python script with CUDA in its strings")},
        {"kernel", typed("string", "Its name, with any template arguments; needed if the file has several")},
        {"capture",
         typed("string",
               "A capture file; by default the one that the capture tool recorded, or the experiment file's launch")}};
    properties.update(more);
    return properties;
}

class Tools {
public:
    Tools(const cli::Arguments& arguments, Server& server)
        : arguments_(arguments),
          folders_(arguments.files.empty() ? std::vector<std::string>{"."} : arguments.files),
          engine_({arguments.toolkit, arguments.remote_gpu,
                   [&server](std::string_view line) { server.report_progress(line); },
                   [this](const Job& job) { return folders_.check(job); }}) {}

    [[nodiscard]] std::vector<Tool> all() {
        const Json edit{{"type", "object"},
                        {"properties",
                         {{"old", typed("string", "Text that occurs exactly once")},
                          {"new", typed("string", "What takes its place")},
                          {"file", typed("string", "One of the source's headers; by default the source itself")}}},
                        {"required", {"old", "new"}}};
        return {{"inspect",
                 "Compile a file, and give each kernel's registers, spills, shared memory and occupancy. Needs no GPU.",
                 source_properties({{"arch", typed("string", "Such as sm_90 or A100; by default the GPU's")},
                                    {"variables", typed("boolean", "Add registers and local memory by variable")},
                                    {"sass", typed("boolean", "Add the SASS, which is long")}}),
                 {"file"},
                 std::bind_front(&Tools::inspect, this)},
                {"capture",
                 "Run the program that this server was started with, and record the launches of its kernels with the "
                 "most GPU time.",
                 {{"kernel", typed("string", "A pattern with * and ?, to record other kernels than those")}},
                 {},
                 std::bind_front(&Tools::capture, this)},
                {"profile",
                 "Launch a kernel, and give its time, its hottest lines and what slows it. With no GPU, only what its "
                 "code shows.",
                 source_properties(Json::object()),
                 {"file"},
                 std::bind_front(&Tools::profile, this)},
                {"compare",
                 "Compare two builds of a kernel: resource usage, instructions and, with a GPU, time.",
                 source_properties({{"file_b", typed("string", "The second build's file; by default the same")},
                                    {"cap_b", typed("integer", "Its register cap")},
                                    {"arch_b", typed("string", "Its architecture")},
                                    {"define_b", typed("string", "One more macro for it, as NAME=VALUE")}}),
                 {"file"},
                 std::bind_front(&Tools::compare, this)},
                {"try_edit",
                 "Compile the file with these edits, put the kernel through every output check on the recorded "
                 "launches, and time it against "
                 "the file as it is. The verdict is faster, slower, no_clear_difference, wrong, does_not_compile or "
                 "not_checked. The kernel "
                 "is launched with the recorded grid, block and arguments, so an edit of host code has no effect. The "
                 "file is not changed.",
                 source_properties({{"edits", {{"type", "array"}, {"items", edit}, {"minItems", 1}}}}),
                 {"file", "edits"},
                 std::bind_front(&Tools::try_edit, this)},
                {"optimize",
                 "Search Spillway's own rewrites, and give a checked patch. With no file, for the program that this "
                 "server was started with.",
                 source_properties({{"budget_seconds", typed("number", "20 by default")}}),
                 {},
                 std::bind_front(&Tools::optimize, this)}};
    }

private:
    /// Of the kernels that the capture tool recorded, the one with the most time that the file defines.
    [[nodiscard]] std::string recorded_capture(const SourceRequest& source) const {
        const auto job = engine_.load_job(source, Gpu{});
        const Outline outline = job ? outline_of(job->source, job->options.include_folders) : Outline{};
        for (const auto& [kernel, place] : std::views::zip(survey_.report.recorded, survey_.headrooms)) {
            if (kernel.launches.empty()) continue;
            const std::string name = kernel.launches.front().capture.kernel();
            const auto is_it = [&](const KernelText& text) {
                return unqualified_name(text.name) == unqualified_name(name);
            };
            if (std::ranges::any_of(outline.kernels, is_it) &&
                (source.kernel.empty() || source.kernel == name || source.kernel == unqualified_name(name)))
                return kernel.launches.front().path;
        }
        return {};
    }

    [[nodiscard]] Result<> check_source(const fs::path& file) const {
        for (const fs::path& path : {file, file_to_open(file), experiment_path(file_to_open(file))})
            SPILLWAY_TRY(folders_.check(path));
        if (role_of(file) == InputRole::source || !is_file(file)) return {};
        return bad_input(fmt("{} is not a CUDA source, or a Python script with CUDA in its strings.", file.string()));
    }

    [[nodiscard]] Result<SourceRequest> source_in(const Json& arguments, bool launches) const {
        SourceRequest source{.file = arguments.at("file"),
                             .kernel = arguments.value("kernel", ""),
                             .arch = arguments.value("arch", ""),
                             .capture = arguments.value("capture", ""),
                             .gpu = arguments_.source.gpu};
        SPILLWAY_TRY(check_source(source.file));
        SPILLWAY_TRY(folders_.check(source.capture));
        if (!launches || !source.capture.empty() || survey_.report.recorded.empty()) return source;
        source.capture = recorded_capture(source);
        if (!source.capture.empty()) source.kernel.clear();  // the capture names it in full
        return source;
    }

    [[nodiscard]] Result<> check_program() const {
        if (!arguments_.command.empty()) return {};
        return bad_input("This server was started with no program. Start it as: spillway mcp -- PROGRAM ARGS");
    }

    Result<Json> inspect(const Json& arguments, const std::stop_token& stop) {
        SPILLWAY_LET(source, source_in(arguments, false));
        SPILLWAY_LET(report, engine_.inspect(source,
                                             {.sass = arguments.value("sass", false),
                                              .pressure = arguments.value("variables", false)},
                                             stop));
        return answer_for(report);
    }

    Result<Json> capture(const Json& arguments, const std::stop_token& stop) {
        constexpr std::size_t recorded_kernels = 5;
        SPILLWAY_TRY(check_program());
        SPILLWAY_LET(pool, engine_.pool());
        SPILLWAY_LET(launcher, engine_.launcher(stop));
        SPILLWAY_LET(output, kept_capture_path(fs::path(arguments_.command.front()).filename().native(),
                                               fs::current_path().string() + " mcp " + join(arguments_.command, " ")));
        Selection selection{.takes_longest = true, .kernels = recorded_kernels, .launches = max_recorded_launches};
        if (arguments.contains("kernel")) selection.patterns = {arguments.at("kernel").get<std::string>()};
        survey_ = {};
        SPILLWAY_LET(report, run_capture(*launcher,
                                         {.command = arguments_.command,
                                          .selection = selection,
                                          .output = output.replace_extension(".captures"),
                                          .cupti = pool->toolchain().cupti,
                                          .is_output_a_folder = true},
                                         Streams::collected, stop));
        if (report.first_capture() == nullptr)
            return fail(ErrorKind::failed, join(remarks_on(report), " ") + "\n" + report.printed);
        survey_ = survey_of(std::move(report));
        return answer_for(survey_);
    }

    Result<Json> profile(const Json& arguments, const std::stop_token& stop) {
        SPILLWAY_LET(source, source_in(arguments, true));
        SPILLWAY_LET(reports, engine_.profile({source}, true, stop));
        return answer_for(reports.front());
    }

    Result<Json> compare(const Json& arguments, const std::stop_token& stop) {
        SPILLWAY_LET(first, source_in(arguments, true));
        SourceRequest second = first;
        second.file = arguments.value("file_b", first.file);
        second.arch = arguments.value("arch_b", "");
        if (arguments.contains("cap_b")) second.cap = arguments.at("cap_b").dump();
        if (arguments.contains("define_b")) second.defines = {arguments.at("define_b").get<std::string>()};
        SPILLWAY_TRY(check_source(second.file));
        SPILLWAY_LET(sides, engine_.compare({first, second}, engine_, Listed::sass, true, stop));
        return answer_for(sides);
    }

    Result<Json> try_edit(const Json& arguments, const std::stop_token& stop) {
        SPILLWAY_LET(source, source_in(arguments, true));
        std::vector<TextReplacement> replacements;
        for (const Json& edit : arguments.at("edits"))
            replacements.emplace_back(edit.value("file", ""), edit.at("old"), edit.at("new"));
        SPILLWAY_LET(outcome, engine_.try_edit(source, replacements, stop));
        return answer_for(outcome);
    }

    Result<Json> optimize(const Json& arguments, const std::stop_token& stop) {
        constexpr double longest_budget = 3600;
        Engine::OptimizeRequest request{
            .source = {.gpu = arguments_.source.gpu},
            .budget = Seconds(std::clamp(arguments.value("budget_seconds", 20.0), 1.0, longest_budget))};
        if (arguments.contains("file")) {
            SPILLWAY_LET(source, source_in(arguments, true));
            request.source = source;
        } else {
            SPILLWAY_TRY(check_program());
            SPILLWAY_TRY(folders_.check(fs::current_path()));
            const std::string& build = arguments_.optimize.build;
            const std::string why =
                build.empty() ? "" : why_not_copied(fs::current_path(), build, arguments_.command.front());
            if (!why.empty() || !arguments_.remote_gpu.empty())
                return bad_input(fmt("{} Call capture, and then optimize with the kernel's file.",
                                     why.empty() ? "The GPU is a remote one." : why));
            request.program = {arguments_.command, fs::current_path(), build, BuildPlace::copy,
                               arguments.value("kernel", "")};
        }
        SPILLWAY_LET(optimization, engine_.optimize(request, stop));
        return answer_for(optimization);
    }

    const cli::Arguments& arguments_;
    ReadableFolders folders_;
    Engine engine_;
    ProgramSurvey survey_;
};

}  // namespace
}  // namespace spillway::mcp

spillway::Result<int> spillway::cli::mcp(const Arguments& arguments) {
    spillway::mcp::Server server;
    spillway::mcp::Tools tools(arguments, server);
    server.serve(tools.all(), spillway::mcp::instructions);
    return exit_done;
}
