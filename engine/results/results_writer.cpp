#include "engine/base/text.hpp"
#include "engine/results/json.hpp"
#include "engine/results/measures.hpp"
#include "engine/results/point_columns.hpp"
#include "engine/results/results_file.hpp"
#include "engine/results/verdict.hpp"

namespace spillway {
namespace {

Json verdict_json(const Verdict& verdict) {
    const auto& gain = verdict.gain;
    const auto& reason = verdict.occupancy_is_reason;
    return {{"leave_as_it_is", verdict.leave_as_it_is},
            {"gain", gain ? Json(gain->estimate) : Json()},
            {"gain_interval", gain && gain->interval ? Json{gain->interval->low, gain->interval->high} : Json()},
            {"ties", verdict.ties},
            {"occupancy_is_reason", reason ? Json(reason_names[*reason]) : Json()}};
}

Json ceilings_json(const Ceilings& ceilings) {
    return {{"single_gflops", ceilings.single_gflops},
            {"double_gflops", ceilings.double_gflops},
            {"half_gflops", or_null(ceilings.half_gflops)},
            {"tensor_half_gflops", or_null(ceilings.tensor_half_gflops)},
            {"tensor_tf32_gflops", or_null(ceilings.tensor_tf32_gflops)},
            {"memory_gbps", ceilings.memory_gb_per_s}};
}

Json options_json(const CompileOptions& options) {
    return {{"defines", defines_json(options.defines)},
            {"include", std::vector<std::string>(options.include_folders.begin(), options.include_folders.end())},
            {"standard", options.standard},
            {"fast_math", options.fast_math},
            {"relocatable", options.relocatable},
            {"flags", options.flags},
            {"instance", options.instance},
            {"system_include", std::vector<std::string>(options.system_folders.begin(), options.system_folders.end())},
            {"pre_include", options.pre_includes},
            {"link_with", text_or_null(options.link_commands)}};
}

Json source_json(const Source& source) {
    Json object{{"path", source.path.string()}, {"text", source.text}, {"edited_headers", Json::array()}};
    for (const auto& [path, text] : source.edited_headers)
        object["edited_headers"].push_back({{"path", path.string()}, {"text", text}});
    return object;
}

Json space_json(const Results& results) {
    const auto count = [&](const auto& test) {
        return std::ranges::count_if(
            results.points, [&](const Point& point) { return point.configuration.padding_bytes == 0 && test(point); });
    };
    const auto listed = count([](const Point&) { return true; });
    const SpaceSummary space =
        results.space.value_or(SpaceSummary{static_cast<double>(listed), static_cast<std::size_t>(listed)});
    const AxesText& typed = space.typed;
    const auto is_tried = [&](const Point& point) {
        return space.is_searched || point.status != Status::not_launched || (!results.gpu && point.resources);
    };
    return {{"size", static_cast<std::uint64_t>(space.size)},
            {"allowed", space.allowed},
            {"tried", count(is_tried)},
            {"search", !space.is_searched ? Json()
                                          : Json{{"caps", typed.caps},
                                                 {"vary", typed.vary},
                                                 {"variants", or_null(typed.variants)},
                                                 {"blocks", typed.blocks},
                                                 {"axes", typed.lists},
                                                 {"where", typed.restrictions},
                                                 {"budget", typed.budget},
                                                 {"seed", typed.seed}}}};
}

Json gpu_json(const Gpu& gpu) {
    return {{"name", gpu.name},
            {"capability", gpu.capability},
            {"multiprocessors", gpu.multiprocessors},
            {"memory_bytes", gpu.memory_bytes},
            {"l2_bytes", gpu.l2_bytes},
            {"max_shared_bytes", gpu.max_shared_bytes},
            {"driver_cuda", gpu.driver_cuda}};
}

}  // namespace

Json replay_json(const ReplayedCapture& replayed) {
    const CaptureSummary& summary = replayed.summary;
    const auto& times = replayed.times;
    Json launches = Json::array();
    for (const auto& [index, grid, block, share] : replayed.weighed_launches)
        launches.push_back(
            {{"launch_index", index}, {"grid", dim3_json(grid)}, {"block", dim3_json(block)}, {"share", share}});
    return {{"file", summary.file},
            {"id", fmt("{:016x}", summary.id)},
            {"program", summary.program},
            {"kernel", summary.kernel},
            {"launch_index", summary.launch_index},
            {"grid", dim3_json(summary.config.grid)},
            {"block", dim3_json(summary.config.block)},
            {"dynamic_shared_bytes", summary.config.shared_bytes},
            {"registers", summary.registers},
            {"time_in_program_ms", or_null(summary.time_in_program_ms)},
            {"reproduction", replayed.reproduction ? Json(reproduction_names[*replayed.reproduction]) : Json()},
            {"time_ms", times ? Json(times->median_ms) : Json()},
            {"samples_ms", times ? Json(times->samples_ms) : Json()},
            {"launches", launches}};
}

std::string to_json(const Results& results) {
    Json points = Json::array();
    for (const Point& point : results.points) points.push_back(point_json(point));
    Json headers = Json::array();
    for (const auto& [path, hash] : results.headers) headers.push_back({{"path", path.string()}, {"hash", hash.text}});
    return json_text({{"format", json_format},
                      {"kernel", text_or_null(results.kernel)},
                      {"device", results.gpu ? Json(results.gpu->name) : Json()},
                      {"compiler", compiler_names[results.options.compiler]},
                      {"compiler_version", results.compiler_version},
                      {"arch", results.options.arch.name()},
                      {"created", results.created},
                      {"spillway_version", text_or_null(results.version)},
                      {"summary", summary_of(results)},
                      {"best", or_null(best_point(results))},
                      {"verdict", or_null(verdict_on(results).transform(verdict_json))},
                      {"cancelled", results.cancelled},
                      {"why_not_launched", text_or_null(results.why_not_launched)},
                      {"space", space_json(results)},
                      {"workload", workload_names[workload_of(results)]},
                      {"capture", results.capture ? replay_json(*results.capture) : Json()},
                      {"guesses", results.guesses},
                      {"remarks", results.remarks},
                      {"diagnostics", diagnostics_json(results.diagnostics)},
                      {"printed", results.printed},
                      {"timing",
                       {{"cache", cache_names[results.timing.cache]},
                        {"timer", timer_names[results.timer]},
                        {"samples", or_null(results.timing.samples)},
                        {"timeout_s", results.timing.timeout_seconds},
                        {"floor_ms", or_null(results.timer_floor_ms)}}},
                      {"gpu", results.gpu ? gpu_json(*results.gpu) : Json()},
                      {"options", options_json(results.options)},
                      {"source", source_json(results.source)},
                      {"headers", headers},
                      {"experiment", results.experiment},
                      {"ceilings", or_null(results.ceilings.transform(ceilings_json))},
                      {"as_it_stands", or_null(results.default_point.transform(point_json))},
                      {"points", points}});
}

}  // namespace spillway
