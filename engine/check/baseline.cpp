#include "engine/check/baseline.hpp"

#include <algorithm>
#include <stdexcept>

#include "engine/base/json_limits.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/option_text.hpp"
#include "engine/results/json.hpp"
#include "engine/source/text_file.hpp"

namespace spillway {
namespace {

constexpr std::uintmax_t max_baseline_bytes = 16U << 20U;
constexpr std::size_t max_baseline_values = 1'000'000;

int read_count(const Json& object, const char* key) {
    const Json& value = object.at(key);
    if (!value.is_number_unsigned() || value > std::numeric_limits<int>::max())
        throw std::invalid_argument(fmt("'{}' is not a whole number of 0 or more", key));
    return value;
}

Footprint read_footprint(const Json& object) {
    Footprint footprint{.name = object.at("name"),
                        .signature = object.at("signature"),
                        .registers = read_count(object, "registers"),
                        .launch_is_guessed = object.at("launch_guessed"),
                        .instance = object.value("instance", "")};
    if (!object.at("spill_bytes").is_null()) footprint.spill_bytes = read_count(object, "spill_bytes");
    if (!object.at("local_bytes").is_null()) footprint.local_bytes = read_count(object, "local_bytes");
    if (!object.at("block").is_null()) footprint.block = read_count(object, "block");
    if (object.at("occupancy").is_null()) return footprint;
    footprint.occupancy = object.at("occupancy").get<double>();
    if (footprint.occupancy < 0 || footprint.occupancy > 1 || footprint.block.value_or(0) == 0)
        throw std::invalid_argument("an occupancy is not from 0 to 1, or has no block");
    return footprint;
}

Result<Baseline> parse_baseline(std::string_view text) try {
    SPILLWAY_TRY(check_json_limits(text, max_baseline_values));
    const Json root = Json::parse(text);
    if (root.at("kind") != "baseline") throw std::invalid_argument("its 'kind' is not \"baseline\"");
    if (root.at("format") != baseline_format)
        return bad_input(fmt("It has format {}, and this Spillway reads format {}. Use a newer Spillway.",
                             root.at("format").dump(), baseline_format));
    SPILLWAY_LET(arch, parse_arch(root.at("arch").get<std::string>()));
    Baseline baseline{root.at("file"), arch, root.at("compiler"), root.at("options")};
    for (const Json& kernel : root.at("kernels")) baseline.kernels.push_back(read_footprint(kernel));
    return baseline;
} catch (const std::exception& error) {
    return bad_input(
        fmt("It is not a baseline, or is damaged: {}. 'spillway check --save-baseline' writes one.", cause_of(error)));
}

}  // namespace

Baseline baseline_of(const Sizing& sizing) {
    const Build& build = sizing.build;
    Baseline baseline{sizing.file.filename(), build.options.arch,
                      compiler_label(build.compiler, build.compiler_version),
                      options_text(build.options, build.compiler)};
    for (const SizedKernel& sized : sizing.kernels) baseline.kernels.push_back(sized.footprint);
    return baseline;
}

std::string to_json(const Baseline& baseline) {
    Json kernels = Json::array();
    for (const Footprint& kernel : baseline.kernels) {
        kernels.push_back({{"name", kernel.name},
                           {"signature", kernel.signature},
                           {"registers", kernel.registers},
                           {"local_bytes", or_null(kernel.local_bytes)},
                           {"spill_bytes", or_null(kernel.spill_bytes)},
                           {"block", or_null(kernel.block)},
                           {"launch_guessed", kernel.launch_is_guessed},
                           {"occupancy", or_null(kernel.occupancy)}});
        if (!kernel.instance.empty()) kernels.back()["instance"] = kernel.instance;
    }
    return json_text({{"format", baseline_format},
                      {"kind", "baseline"},
                      {"file", baseline.file},
                      {"arch", baseline.arch.name()},
                      {"compiler", baseline.compiler},
                      {"options", baseline.options},
                      {"kernels", kernels}});
}

Result<Baseline> read_baseline(const fs::path& path) {
    SPILLWAY_LET(file, read_text_file(path, max_baseline_bytes));
    auto baseline = parse_baseline(file.text);
    if (!baseline) return bad_input(fmt("Cannot use {}. {}", path.string(), baseline.error().message));
    return baseline;
}

Result<> save_baseline(const Sizing& sizing, const fs::path& path) {
    Baseline baseline = baseline_of(sizing);
    std::error_code error;
    if (!is_file(path) || fs::is_empty(path, error)) return write_file(path, to_json(baseline));

    const auto refuse = [&](const std::string& why, std::string_view remedy) {
        return bad_input(fmt("{} is left as it is, since {}. {}", path.string(), why, remedy));
    };
    const auto old = read_baseline(path);
    if (!old) return refuse("it is not a baseline that this Spillway reads", "Name another file, or remove it first.");
    if (old->file != baseline.file || old->arch != baseline.arch)
        return refuse(fmt("it is the baseline of {} on {}", old->file, old->arch.name()),
                      "Give each source and architecture its own, or remove it first.");
    if (!sizing.is_whole_file) {
        for (const Footprint& kernel : old->kernels)
            if (kernel.signature != baseline.kernels.front().signature) baseline.kernels.push_back(kernel);
        if (baseline.kernels.size() > 1 && (old->compiler != baseline.compiler || old->options != baseline.options))
            return refuse("its other kernels are from another compiler or other options",
                          "Save them all, without --kernel.");
        std::ranges::sort(baseline.kernels, {}, &Footprint::signature);
    }
    return write_file(path, to_json(baseline));
}

}  // namespace spillway
