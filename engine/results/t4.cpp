#include "engine/results/t4.hpp"

#include "engine/results/json.hpp"
#include "engine/results/measures.hpp"

namespace spillway {
namespace {

constexpr auto invalidities = make_names<Status>({{Status::ok, "correct"},
                                                  {Status::compile_error, "compile"},
                                                  {Status::invalid_launch, "runtime"},
                                                  {Status::fault, "runtime"},
                                                  {Status::timeout, "timeout"},
                                                  {Status::mismatch, "correctness"}});

/// KTT's reader needs a number for each. Spillway measures none of them, and says so in the metadata.
constexpr std::array overheads{"compilation_time", "framework", "search_algorithm", "validation"};

Json t4_entry(const Point& point, const Results& results) {
    Json configuration = Json::object();
    for (const auto& [name, value] : parameters_of(point.configuration)) {
        const Json parsed = Json::parse(value, nullptr, false);
        if (name != "cap" || point.configuration.cap) configuration[name] = parsed.is_number() ? parsed : Json(value);
    }
    Json measurements = Json::array();
    for (const auto& [measure, unit] : {std::pair{Measure::time, "ms"},
                                        {Measure::gflops, "GFLOP/s"},
                                        {Measure::gbps, "GB/s"},
                                        {Measure::registers, ""},
                                        {Measure::occupancy, "%"}})
        if (const auto value = value_of(point, measure))
            measurements.push_back(
                {{"name", measure_names[measure]}, {"value", *value}, {"unit", unit}, {"type", "Double"}});
    Json times{{"runtimes", point.times ? point.times->samples_ms : std::vector{0.0}}};
    for (const char* name : overheads) times[name] = 0;
    return {{"timestamp", results.created},
            {"configuration", configuration},
            {"times", times},
            {"invalidity", invalidities[point.status]},
            {"correctness", point.status == Status::ok ? 1 : 0},
            {"measurements", measurements},
            {"objectives", {"time"}}};
}

}  // namespace

std::string to_t4(const Results& results) {
    Json entries = Json::array();
    for (const Point& point : results.points)
        if (point.status != Status::not_launched && point.configuration.padding_bytes == 0)
            entries.push_back(t4_entry(point, results));
    const Json metadata{{"timeunit", "milliseconds"},
                        {"autotuner", "Spillway"},
                        {"compute_api", "CUDA"},
                        {"platform", "NVIDIA CUDA"},
                        {"device", results.gpu ? results.gpu->name : ""},
                        {"timestamp", results.created},
                        {"not_measured", overheads}};
    return json_text({{"schema_version", "1.0.0"}, {"metadata", metadata}, {"results", entries}});
}

}  // namespace spillway
