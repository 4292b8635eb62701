#include "engine/results/point_columns.hpp"

#include "engine/base/text.hpp"
#include "engine/results/json.hpp"
#include "engine/results/profile_json.hpp"
#include "engine/results/resource_columns.hpp"

namespace spillway {
namespace {

/// The columns of a part that a point may lack.
template <class Part>
Columns<Point> of_part(std::optional<Part> Point::* part, const Columns<Part>& more) {
    Columns<Point> columns;
    add_columns(columns, more, [part](const Point& point) { return address_or_null(point.*part); });
    return columns;
}

template <class Item>
auto nullable(auto Item::* member) {
    return [member](const Item& item) { return or_null(item.*member); };
}

Json choices_json(const Configuration& configuration) {
    Json object = Json::object();
    for (const auto& [axis, value] : configuration.choices) object[axis] = value;
    return object;
}

Json work_json(const Point& point) {
    const auto& [flops, bytes, items] = point.work;
    return {{"flops", or_null(flops)}, {"bytes", or_null(bytes)}, {"items", or_null(items)}};
}

Json counted_json(const Point& point) {
    return point.counted ? Json{{"flops", point.counted->flops}, {"global_bytes", point.counted->global_bytes}}
                         : Json();
}

Json other_samples_json(const Point& point) {
    Json list = Json::array();
    for (const auto& times : point.other_launch_times) list.push_back(times ? Json(times->samples_ms) : Json());
    return list;
}

Cell spill_time_cell(const Point& point) {
    if (!point.profile || !point.resources || !point.resources->spills()) return {};
    const double share = point.profile->whole.spills;
    return {format_share(share), share, share, share >= harmless_spill_share};
}

Columns<Point> all_columns() {
    return joined<Point>(
        {configuration_columns(),
         {{"kernel", [](const Point& point) { return text_or_null(point.kernel); }},
          {"block", nullable(&Point::block)},
          {"overrides_attribute", &Point::overrides_attribute},
          {"apart", &Point::has_different_output},
          {"tried_after_s", nullable(&Point::tried_after_s)}},
         of_part(&Point::resources, resource_columns(Digits::plain, FrameScope::with_callees)),
         of_part(&Point::occupancy, occupancy_columns()),
         {{"driver_blocks_per_sm", nullable(&Point::driver_blocks_per_sm)}},
         status_columns(),
         {{"checks", passed_checks},
          {"unchecked", &Point::unchecked},
          {"not_checked", [](const Point& point) { return text_or_null(point.not_checked); }},
          {"withheld", &Point::is_withheld}},
         notes_columns(),
         {{"same_as", nullable(&Point::same_as)},
          {"code_hash", [](const Point& point) { return text_or_null(point.code_hash.text); }}},
         timing_columns(),
         rate_columns(Measure::gflops, nullptr),
         rate_columns(Measure::gbps, nullptr),
         rate_columns(Measure::items, nullptr),
         {{"work", work_json}, {"flops_are_counted", &Point::flops_are_counted}, {"counted", counted_json}},
         hardware_columns(),
         {{"local_uses", [](const Point& point) { return or_null(point.local_uses.transform(local_uses_json)); }},
          {"profile", [](const Point& point) { return point.profile ? time_profile_json(*point.profile) : Json(); }}},
         of_part<Times>(&Point::times, {{"samples_ms", &Times::samples_ms}}),
         weighted_columns(),
         of_part<Times>(&Point::weighted_times, {{"weighted_samples_ms", &Times::samples_ms}}),
         {{"other_launch_samples_ms", other_samples_json}}});
}

}  // namespace

std::vector<std::string> passed_checks(const Point& point) {
    std::vector<std::string> names;
    names.reserve(point.checks.size());
    for (const Check check : point.checks) names.push_back(check_names[check]);
    return names;
}

Columns<Point> configuration_columns() {
    using Set = const Configuration&;
    Columns<Point> columns;
    add_columns<Point, Configuration>(
        columns,
        {{"variant_name", [](Set set) { return text_or_null(set.variant); }},
         {"variant", [](Set set) { return defines_json(set.defines); },
          Column{"variant", "The variant, and the defines that were varied"},
          [](Set set) { return Cell{program_label(set)}; }},
         {"swept_block", [](Set set) { return or_null(set.block.transform(dim3_json)); },
          Column{"block", "Threads per block"},
          [](Set set) { return set.block ? Cell{to_string(*set.block), set.block->volume()} : Cell{}; }},
         {"cap", nullable(&Configuration::cap), Column{"cap", "Maximum registers per thread"},
          [](Set set) { return Cell{to_string(set.cap), cap_rank(set.cap)}; }},
         {"padding_bytes", &Configuration::padding_bytes,
          Column{"padding", "Shared memory that is there only to lower the occupancy"},
          [](Set set) {
              return set.padding_bytes > 0 ? Cell{format_bytes(set.padding_bytes), set.padding_bytes} : Cell{};
          }},
         {"attribute", [](Set set) { return text_or_null(set.edit.attribute); }},
         {"spills_to_shared", [](Set set) { return set.edit.spills_to_shared; }},
         {"axes", choices_json}},
        [](const Point& point) { return &point.configuration; });
    return columns;
}

Columns<Point> register_columns() {
    return of_part<Resources>(&Point::resources, {registers_column()});
}

Columns<Point> local_memory_columns() {
    Columns<Point> columns = of_part(&Point::resources, local_columns());
    columns.push_back(
        {.heading =
             Column{"spill time", "The share of the time that spill loads and stores take, with the waits for them"},
         .cell_of = spill_time_cell});
    return columns;
}

Columns<Point> static_shared_columns() {
    return {
        {.heading = Column{"shared", "Static shared memory, KiB", "KiB", "", "-"}, .cell_of = [](const Point& point) {
             const auto size = value_of(point, Measure::shared);
             return point.resources ? Cell{point.resources->marked(format_number(*size)), size} : Cell{};
         }}};
}

Columns<Point> theoretical_occupancy_columns() {
    return of_part<Occupancy>(&Point::occupancy, {occupancy_column()});
}

Columns<Point> hardware_columns() {
    Columns<Point> columns = of_part<HardwareCounts>(
        &Point::hardware, {{"achieved_occupancy", nullable(&HardwareCounts::achieved_occupancy),
                            Column{"achieved", "Achieved occupancy, from Nsight Compute"},
                            [](const HardwareCounts& counts) { return percent_cell(counts.achieved_occupancy); }},
                           {"dram_read_bytes", nullable(&HardwareCounts::dram_read_bytes)},
                           {"dram_write_bytes", nullable(&HardwareCounts::dram_write_bytes)}});
    columns.push_back({.heading = Column{"DRAM MB", "Read and written, from Nsight Compute"},
                       .cell_of = [](const Point& point) { return number_cell(value_of(point, Measure::dram)); }});
    return columns;
}

Columns<Point> timing_columns() {
    return of_part<Times>(
        &Point::times, {{"time_ms", &Times::median_ms, Column{"ms", "The median time of a launch", "", "ms", "-"}},
                        {"time_q1_ms", &Times::lower_quartile_ms},
                        {"time_q3_ms", &Times::upper_quartile_ms},
                        {.heading = Column{"spread", "The interquartile range, as a share of the median", "", "", "-"},
                         .cell_of = [](const Times& times) { return percent_cell(times.relative_spread()); }}});
}

Columns<Point> weighted_columns() {
    return of_part<Times>(
        &Point::weighted_times,
        {{"weighted_time_ms", &Times::median_ms,
          Column{"weighted ms", "Over the recorded launches, each counting by its share of the kernel's time"}}});
}

Columns<Point> rate_columns(Measure rate, const Point* best) {
    if (rate == Measure::time) return {};
    const bool counts_items = rate == Measure::items;  // which tables give in millions
    return {{counts_items ? "items_per_s" : std::string(measure_names[rate]),
             [=](const Point& point) {
                 const auto value = value_of(point, rate);
                 return value ? Json(counts_items ? *value * 1e6 : *value) : Json();
             },
             Column{title_of(rate), "The work divided by the median time", "", counts_items ? "M items/s" : "", "-"},
             [=](const Point& point) {
                 Cell cell = number_cell(value_of(point, rate));
                 if (cell.number && best != nullptr)
                     cell.bar = *cell.number / value_of(*best, rate).value_or(*cell.number);
                 return cell;
             }}};
}

Columns<Point> status_columns() {
    return {{"status", [](const Point& point) { return status_names[point.status]; }, Column{"status"}}};
}

Columns<Point> notes_columns() {
    return {{"cause", [](const Point& point) { return text_or_null(point.cause); }},
            {"notes", &Point::notes, Column{.name = "notes", .placeholder = ""},
             [](const Point& point) { return Cell{replace_all(comments_on(point), "\n", " ")}; }}};
}

Json point_json(const Point& point) {
    static const Columns<Point> columns = all_columns();
    Json object;
    add_values(object, columns, &point);
    return object;
}

}  // namespace spillway
