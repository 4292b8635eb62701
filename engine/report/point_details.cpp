#include "engine/report/point_details.hpp"

#include "engine/base/text.hpp"
#include "engine/results/point_columns.hpp"

namespace spillway {

std::string in_sentence(Measure measure) {
    return measure == Measure::gflops || measure == Measure::gbps ? title_of(measure) : lower_case(title_of(measure));
}

std::string point_details(const Point& point) {
    std::vector<std::string> lines{label_of(point.configuration)};
    if (point.resources) {
        const Frame frame = point.resources->total_frame();
        lines.push_back(fmt("{} registers; stack {}",
                            point.resources->marked(std::to_string(point.resources->registers)),
                            format_bytes(frame.stack_bytes)));
        if (frame.spills())
            lines.push_back(fmt("Spills: stores {}, loads {}", format_spill(frame.spill_store_bytes),
                                format_spill(frame.spill_load_bytes)));
        for (const Callee& callee : point.resources->callees)
            if (callee.frame.spills())
                lines.push_back(fmt("Of those, in {}: stores {}, loads {}", callee.name,
                                    format_spill(callee.frame.spill_store_bytes),
                                    format_spill(callee.frame.spill_load_bytes)));
    }
    if (point.occupancy)
        lines.push_back(fmt("Occupancy {}, limited by {}", format_percent(point.occupancy->fraction),
                            describe(point.occupancy->limiters)));
    if (point.times)
        lines.push_back(fmt("{} ms, the median of {}; quartiles {} and {}", format_number(point.times->median_ms),
                            point.times->samples_ms.size(), format_number(point.times->lower_quartile_ms),
                            format_number(point.times->upper_quartile_ms)));
    for (const Measure rate : {Measure::gflops, Measure::gbps, Measure::items})
        if (const auto value = value_of(point, rate)) lines.push_back(format_number(*value) + " " + in_sentence(rate));
    if (const auto achieved = value_of(point, Measure::achieved_occupancy))
        lines.push_back(fmt("Achieved occupancy {:.1f}%", *achieved));
    if (const auto megabytes = value_of(point, Measure::dram))
        lines.push_back(fmt("{} MB of DRAM traffic", format_number(*megabytes)));
    if (point.profile && point.resources && point.resources->spills())
        lines.push_back(describe_spill_time(*point.profile));
    if (!point.checks.empty()) lines.push_back("Checks passed: " + join(passed_checks(point), ", "));
    if (!point.unchecked.empty()) lines.push_back("Buffers not checked: " + join(point.unchecked, ", "));
    if (point.status == Status::ok && !point.not_checked.empty()) lines.push_back(point.not_checked);
    if (const auto comments = comments_on(point); !comments.empty()) lines.push_back(comments);
    return join(lines, "\n");
}

}  // namespace spillway
