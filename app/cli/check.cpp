#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "engine/base/text.hpp"
#include "engine/base/version.hpp"
#include "engine/report/check_reports.hpp"
#include "engine/report/project_json.hpp"
#include "engine/report/project_tables.hpp"

namespace spillway::cli {
namespace {

void print_text(const CheckOutcome& outcome, bool is_one_source) {
    const Project& project = outcome.project;
    const Sizing& first = project.files.front();
    if (is_one_source)
        tell(first.diagnostics);
    else
        tell_problems(project);
    if (is_one_source && !first.succeeded) return;
    is_one_source &= first.is_sized && outcome.excluded.empty();
    std::string text;
    const bool has_archs = project.archs().size() > 1;
    for (CheckMessage message : outcome.messages) {
        message.diagnostic.message = message_text(message, has_archs);
        text += to_string(message) + "\n";
    }
    print(text + (is_one_source
                      ? fmt("{} {} ({}, {}, {})\n", first.file.filename().string(), check_verdict(outcome),
                            count_of(first.kernels.size(), "kernel", "kernels"),
                            compiler_label(*first.compiler, first.compiler_version), first.options.arch.name())
                      : fmt("{}\nThe check {} ({})\n", describe_coverage(outcome), check_verdict(outcome),
                            describe_size(project))));
}

}  // namespace

Result<int> check(const Arguments& arguments, const Context& context) {
    const CheckRequest& own = arguments.check;
    SPILLWAY_LET(checked,
                 context.engine.check(arguments.files, arguments.source, own, arguments.inspect.block, context.stop));
    const CheckOutcome outcome{*checked.project, checked.messages, fs::current_path(), checked.excluded};
    const bool passed = passes(*checked.project, checked.messages);
    const std::string& saved = own.save_baseline;
    if (arguments.json)
        write_check_json(outcome, checked.requirements.limits, print);
    else
        print_text(outcome, checked.is_one_source);
    if (!own.sarif.empty()) SPILLWAY_TRY(write_file(own.sarif, to_sarif(outcome, version())));
    if (!own.junit.empty()) SPILLWAY_TRY(write_file(own.junit, to_junit(outcome)));
    if (!own.markdown.empty()) SPILLWAY_TRY(write_file(own.markdown, to_markdown(outcome)));
    if (!saved.empty())
        tell(fmt("{} {}.", passed ? "Saved the baseline in" : "The check failed, so nothing is saved in", saved));
    return passed ? exit_done : exit_failed;
}

}  // namespace spillway::cli
