#include "engine/report/capture_text.hpp"

#include "engine/base/text.hpp"
#include "engine/results/verdict.hpp"

namespace spillway {
namespace {

std::string_view in_words(Reproduction reproduction) {
    switch (reproduction) {
        case Reproduction::exact: return "gives the captured output exactly";
        case Reproduction::within_tolerance: return "gives the captured output within a tolerance";
        case Reproduction::any_order: return "gives the captured output in another order";
        case Reproduction::partial: return "gives the captured output where that can be checked";
        case Reproduction::nothing_written: break;
    }
    return "leaves memory unchanged, as captured";
}

}  // namespace

std::string describe(const ReplayedCapture& replayed) {
    const CaptureSummary& summary = replayed.summary;
    if (!replayed.times || !replayed.reproduction) return {};
    return fmt("The captured cubin, with {} registers, {} and takes {} ms{}.", summary.registers,
               in_words(*replayed.reproduction), format_number(replayed.times->median_ms),
               summary.time_in_program_ms ? fmt("; in {} it took {} ms", fs::path(summary.program).filename().string(),
                                                format_number(*summary.time_in_program_ms))
                                          : "");
}

std::string against_the_capture(const Results& results) {
    if (!results.capture || !results.capture->times) return {};
    std::string text = describe(*results.capture);
    if (!results.default_point || !results.default_point->times) return text;
    const Point& point = *results.default_point;
    const Times& original = *results.capture->times;
    if (point.status != Status::ok) return text + " The source as written gives another output.";
    if (!point.not_checked.empty())
        return text + " The source as written has not passed every check, so it is not compared with that.";
    if (is_tie(*point.times, original)) return text + " The source as written is as fast.";
    const bool is_faster = point.times->median_ms < original.median_ms;
    return text + (is_faster ? fmt(" The source as written is {}.", describe(gain_of(*point.times, original), "that"))
                             : fmt(" It is {}.", describe(gain_of(original, *point.times), "the source as written")));
}

}  // namespace spillway
