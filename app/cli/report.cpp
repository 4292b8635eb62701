#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "engine/base/text.hpp"
#include "engine/report/markdown.hpp"
#include "engine/results/outputs.hpp"
#include "engine/results/results_file.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway::cli {
namespace {

enum class Markup { html, markdown };

Result<Markup> markup_of(const ReportArguments& arguments) {
    const std::string ending = lower_case(fs::path(arguments.output).extension().string());
    const bool is_page = ending == ".html" || ending == ".htm";
    if (arguments.markdown && is_page)
        return bad_input("--markdown does not write a web page. Name a .md file, or leave it out.");
    if (arguments.markdown || ending == ".md") return Markup::markdown;
    if (is_page || arguments.output == "/dev/stdout") return Markup::html;
    return bad_input("Name the report with -o FILE.html or -o FILE.md, or print Markdown with --markdown.");
}

/// What goes wrong here is said in the report too, and does not stop it.
std::vector<Review> reviews_of(const Results& results, const Context& context) {
    const auto pool = context.engine.pool();
    return pool ? review_results(**pool, results, context.stop) : std::vector{failed_review(pool.error())};
}

}  // namespace

Result<int> report(const Arguments& arguments, const Context& context) {
    const std::stop_token& stop = context.stop;
    const ReportArguments& wanted = arguments.report;
    SPILLWAY_LET(markup, markup_of(wanted));
    SPILLWAY_LET(results, read_results(arguments.source.file));
    auto inputs = spillway::inputs_of(job_of(results, {}).value_or(Job{results.source}));
    inputs.push_back({arguments.source.file, "the results file"});
    SPILLWAY_TRY(check_not_input(wanted.output, inputs));
    const auto reviews = wanted.no_findings ? std::vector<Review>() : reviews_of(results, context);
    if (stop.stop_requested()) return cancelled();
    for (const Review& review : reviews)
        if (!review.is_made) tell(review.basis);

    const std::string text =
        markup == Markup::html ? context.renderer->web_page(results, reviews) : markdown_report(results, reviews);
    if (wanted.output.empty())
        print(text);
    else
        SPILLWAY_TRY(write_file(wanted.output, text));
    return exit_done;
}

}  // namespace spillway::cli
