#include <algorithm>
#include <stdexcept>

#include "engine/base/json_limits.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/limits.hpp"
#include "engine/results/json.hpp"
#include "engine/results/profile_json.hpp"
#include "engine/results/results_file.hpp"
#include "engine/source/text_file.hpp"

namespace spillway {
namespace {

constexpr std::size_t max_values = 4'000'000;

/// A key that is missing is one that an earlier release did not write.
template <class T>
std::optional<T> maybe(const Json& object, const char* key) {
    const auto value = object.find(key);
    return value == object.end() || value->is_null() ? std::nullopt : std::optional<T>(value->get<T>());
}

template <class Enum, std::size_t Size>
Enum named(const Json& word, const Names<Enum, Size>& names) {
    if (const auto value = names.parse(word.get<std::string>())) return *value;
    throw std::invalid_argument(fmt("{} is not one of {}", word.dump(), join(names.all(), ", ")));
}

std::vector<Define> read_defines(const Json& object) {
    std::vector<Define> defines;
    for (const auto& [name, value] : object.items()) {
        defines.push_back({name, value});
        if (parse_define(name + "=" + defines.back().value).value_or(Define{}).name != name || name.empty())
            throw std::invalid_argument("a define is not a name with a value on one line");
    }
    return defines;
}

Frame read_frame(const Json& object) {
    return {object.at("stack_bytes"), maybe<int>(object, "spill_store_bytes"), maybe<int>(object, "spill_load_bytes")};
}

std::optional<Resources> read_resources(const Json& object) {
    if (object.at("registers").is_null()) return std::nullopt;
    Resources resources{.registers = object.at("registers"),
                        .frame = read_frame(object),
                        .shared_bytes = object.at("shared_bytes"),
                        .constant_bytes = object.at("constant_bytes"),
                        .barriers = maybe<int>(object, "barriers"),
                        .unbounded_stack = object.at("unbounded_stack"),
                        .is_lower_bound = maybe<bool>(object, "lower_bound").value_or(false)};
    for (const Json& callee : object.at("callees"))
        resources.callees.push_back({callee.at("name"), callee.at("symbol"), read_frame(callee)});
    if (const auto own = maybe<Json>(object, "own_frame")) {
        const Frame total = std::exchange(resources.frame, read_frame(*own));
        resources.callee_stack_bytes =
            std::max(total.stack_bytes, resources.frame.stack_bytes) - std::max(resources.frame.stack_bytes, 0);
    } else {  // an older file has the kernel's own figures, and not which callee calls which
        for (const Callee& callee : resources.callees)
            resources.callee_stack_bytes = std::max(resources.callee_stack_bytes, callee.frame.stack_bytes);
    }
    return resources;
}

std::optional<Occupancy> read_occupancy(const Json& object) {
    if (object.at("occupancy").is_null()) return std::nullopt;
    Occupancy occupancy{object.at("blocks_per_sm"), object.at("warps_per_sm"), object.at("occupancy")};
    for (const Json& limiter : object.at("limiters")) occupancy.limiters.push_back(named(limiter, limiter_names));
    return occupancy;
}

/// Apply writes it into the user's source, so it must be one that Spillway could have made.
std::string read_attribute(const Json& object) {
    std::string attribute = maybe<std::string>(object, "attribute").value_or("");
    const auto name = before(attribute, "(");
    const auto rest = after(attribute, "(");
    const bool takes_numbers = rest.ends_with(')') && rest.find_first_not_of("0123456789, ") == rest.size() - 1;
    if (!attribute.empty() && !(takes_numbers && (name == "__maxnreg__" || name == "__launch_bounds__")))
        throw std::invalid_argument("an attribute is neither __maxnreg__ nor __launch_bounds__ with numbers");
    return attribute;
}

fs::path read_path(const Json& value) {
    std::string path = value;
    if (path.contains('\0')) throw std::invalid_argument("a path has a null character");
    return path;
}

std::vector<AxisChoice> read_choices(const Json& object) {
    std::vector<AxisChoice> choices;
    for (const auto& [axis, value] : object.items()) {
        choices.push_back({axis, value});
        if (const auto known = settings_for(choices.back()); !known) throw std::invalid_argument(known.error().message);
    }
    return choices;
}

Dim3 dim3_from(const Json& sizes) {
    return {sizes.at(0), sizes.at(1), sizes.at(2)};
}

std::optional<Times> read_positive_times(const Json& samples) {
    auto times = summarize(samples.is_null() ? std::vector<double>() : samples.get<std::vector<double>>());
    if (times && std::ranges::min(times->samples_ms) <= 0) throw std::invalid_argument("a time is not above 0");
    return times;
}

ReplayedCapture read_replay(const Json& object) {
    std::vector<WeighedLaunch> launches;
    for (const Json& each : object.value("launches", Json::array()))
        launches.push_back(
            {each.at("launch_index"), dim3_from(each.at("grid")), dim3_from(each.at("block")), each.at("share")});
    return {
        {object.at("file"),
         to_integer<std::uint64_t>(object.at("id").get<std::string>(), 16).value_or(0),
         object.at("program"),
         object.at("kernel"),
         object.at("launch_index"),
         {.grid = dim3_from(object.at("grid")),
          .block = dim3_from(object.at("block")),
          .shared_bytes = object.at("dynamic_shared_bytes")},
         object.at("registers"),
         maybe<double>(object, "time_in_program_ms")},
        summarize(maybe<std::vector<double>>(object, "samples_ms").value_or(std::vector<double>())),
        maybe<Json>(object, "reproduction").transform([](const Json& word) { return named(word, reproduction_names); }),
        std::move(launches)};
}

Configuration read_configuration(const Json& object) {
    return {maybe<int>(object, "cap"),
            maybe<std::string>(object, "variant_name").value_or(""),
            read_defines(object.at("variant")),
            maybe<Json>(object, "swept_block").transform(dim3_from),
            maybe<int>(object, "padding_bytes").value_or(0),
            {read_attribute(object), maybe<bool>(object, "spills_to_shared").value_or(false)},
            read_choices(object.value("axes", Json::object()))};
}

std::vector<LocalUse> read_local_uses(const Json& list) {
    std::vector<LocalUse> uses;
    for (const Json& entry : list)
        for (const Json& use : entry.value("parts", Json::array({entry})))
            uses.push_back({read_location(use), named(use.at("cause"), cause_names), use.at("loads"), use.at("stores"),
                            maybe<int>(use, "loop_depth")});
    return uses;
}

Point read_point(const Json& object, std::size_t point_count) {
    const Json& work = object.at("work");
    Point point{.configuration = read_configuration(object),
                .kernel = maybe<std::string>(object, "kernel").value_or(""),
                .block = maybe<int>(object, "block"),
                .resources = read_resources(object),
                .occupancy = read_occupancy(object),
                .driver_blocks_per_sm = maybe<int>(object, "driver_blocks_per_sm"),
                .status = named(object.at("status"), status_names),
                .is_pending = false,
                .cause = maybe<std::string>(object, "cause").value_or(""),
                .notes = object.at("notes"),
                .same_as = maybe<std::size_t>(object, "same_as"),
                .work = {maybe<double>(work, "flops"), maybe<double>(work, "bytes"), maybe<double>(work, "items")},
                .times = summarize(maybe<std::vector<double>>(object, "samples_ms").value_or(std::vector<double>())),
                .local_uses = maybe<Json>(object, "local_uses").transform(read_local_uses),
                .counted = maybe<Json>(object, "counted").transform([](const Json& counted) {
                    return CountedWork{counted.at("flops"), counted.at("global_bytes")};
                }),
                .flops_are_counted = maybe<bool>(object, "flops_are_counted").value_or(false),
                .has_different_output = maybe<bool>(object, "apart").value_or(false),
                .code_hash = {maybe<std::string>(object, "code_hash").value_or("")},
                .tried_after_s = maybe<double>(object, "tried_after_s")};
    if (const auto profile = maybe<Json>(object, "profile"))
        point.profile = std::make_shared<const TimeProfile>(read_time_profile(*profile));
    for (const Json& check : object.value("checks", Json::array())) point.checks.push_back(named(check, check_names));
    point.unchecked = object.value("unchecked", std::vector<std::string>());
    point.not_checked = maybe<std::string>(object, "not_checked").value_or("");
    point.is_withheld = maybe<bool>(object, "withheld").value_or(false);
    for (const Json& samples : object.value("other_launch_samples_ms", Json::array()))
        point.other_launch_times.push_back(read_positive_times(samples));
    point.weighted_times = read_positive_times(object.value("weighted_samples_ms", Json()));
    // The first release had only the note.
    point.overrides_attribute = maybe<bool>(object, "overrides_attribute")
                                    .value_or(std::ranges::any_of(point.notes, [](const std::string& note) {
                                        return note.starts_with("Overrides");
                                    }));
    const HardwareCounts hardware{maybe<double>(object, "achieved_occupancy"), maybe<double>(object, "dram_read_bytes"),
                                  maybe<double>(object, "dram_write_bytes")};
    if (hardware != HardwareCounts{}) point.hardware = hardware;
    if (point.same_as >= point_count) throw std::invalid_argument("'same_as' names a point that is not there");
    if (point.times && !point.resources) throw std::invalid_argument("a point has a time but no register count");
    if (point.times && std::ranges::min(point.times->samples_ms) <= 0)
        throw std::invalid_argument("a time is not above 0");
    return point;
}

Result<CompileOptions> read_options(const Json& root) {
    const Json& object = root.at("options");
    SPILLWAY_LET(arch, parse_arch(root.at("arch").get<std::string>()));
    CompileOptions options{.compiler = named(root.at("compiler"), compiler_names),
                           .arch = arch,
                           .defines = read_defines(object.at("defines")),
                           .standard = object.at("standard"),
                           .fast_math = object.at("fast_math"),
                           .relocatable = object.at("relocatable"),
                           .flags = object.at("flags"),
                           .instance = object.at("instance")};
    for (const Json& folder : object.at("include")) options.include_folders.push_back(read_path(folder));
    for (const Json& folder : object.value("system_include", Json::array()))
        options.system_folders.push_back(read_path(folder));
    for (const Json& header : object.value("pre_include", Json::array()))
        options.pre_includes.push_back(read_path(header));
    options.link_commands = maybe<Json>(object, "link_with").transform(read_path).value_or("");
    SPILLWAY_TRY(check_options(options));
    return options;
}

SpaceSummary read_space(const Json& object) {
    SpaceSummary space{object.at("size"), object.at("allowed")};
    const Json& search = object.at("search");
    space.is_searched = !search.is_null();
    if (space.is_searched)
        space.typed = {.caps = search.at("caps"),
                       .vary = search.at("vary"),
                       .variants = maybe<std::vector<std::string>>(search, "variants"),
                       .blocks = search.at("blocks"),
                       .lists = search.at("axes"),
                       .restrictions = search.at("where"),
                       .budget = search.at("budget"),
                       .seed = search.at("seed")};
    return space;
}

Gpu read_gpu(const Json& object) {
    return {0,
            object.at("name"),
            object.at("capability"),
            object.at("multiprocessors"),
            object.at("memory_bytes"),
            object.at("l2_bytes"),
            object.at("max_shared_bytes"),
            object.at("driver_cuda")};
}

Ceilings read_ceilings(const Json& object) {
    const Ceilings ceilings{object.at("single_gflops"),
                            object.at("double_gflops"),
                            maybe<double>(object, "half_gflops"),
                            object.at("memory_gbps"),
                            maybe<double>(object, "tensor_half_gflops"),
                            maybe<double>(object, "tensor_tf32_gflops")};
    if (std::min({ceilings.single_gflops, ceilings.double_gflops, ceilings.half_gflops.value_or(1),
                  ceilings.tensor_half_gflops.value_or(1), ceilings.tensor_tf32_gflops.value_or(1),
                  ceilings.memory_gb_per_s}) <= 0)
        throw std::invalid_argument("a ceiling is not above 0");
    return ceilings;
}

/// A file that does not name the source as written has it among its points, if at all.
std::optional<Point> read_default_point(const Json& root, const std::vector<Point>& points) {
    if (root.contains("as_it_stands"))
        return maybe<Json>(root, "as_it_stands").transform([](const Json& object) { return read_point(object, 0); });
    const auto found = std::ranges::find_if(points, [&](const Point& point) {
        return point.times && point.configuration == points[0].configuration.program();
    });
    if (found == points.end()) return std::nullopt;
    Point default_point = *found;
    default_point.same_as.reset();
    return default_point;
}

Result<Results> read_root(const Json& root) {
    if (root.at("format") != json_format)
        return bad_input(fmt("It has format {}, and this Spillway reads format {}. Use a newer Spillway.",
                             root.at("format").dump(), json_format));
    const Json& points = root.at("points");
    if (points.size() > max_search_points)
        return bad_input(fmt("It has more than the limit of {} points.", max_search_points));
    SPILLWAY_LET(options, read_options(root));
    const Json& timing = root.at("timing");
    Results results{
        .kernel = maybe<std::string>(root, "kernel").value_or(""),
        .source = {read_path(root.at("source").at("path")), root.at("source").at("text")},
        .experiment = root.at("experiment"),
        .options = options,
        .compiler_version = root.at("compiler_version"),
        .timing = {named(timing.at("cache"), cache_names), maybe<int>(timing, "samples"), timing.at("timeout_s")},
        .created = root.at("created"),
        .why_not_launched = maybe<std::string>(root, "why_not_launched").value_or(""),
        .cancelled = root.at("cancelled"),
        .guesses = root.at("guesses"),
        .remarks = root.at("remarks"),
        .printed = root.at("printed"),
        .version = maybe<std::string>(root, "spillway_version").value_or("")};
    SPILLWAY_TRY(check_source_size(results.source.text));
    for (const Json& header : root.at("source").value("edited_headers", Json::array())) {
        set_header_text(results.source, read_path(header.at("path")), header.at("text"));
        SPILLWAY_TRY(check_source_size(results.source.edited_headers.back().text));
    }
    if (!root.at("gpu").is_null()) results.gpu = read_gpu(root.at("gpu"));
    for (const Json& entry : root.at("diagnostics"))
        results.diagnostics.push_back({named(entry.at("severity"), severity_names),
                                       maybe<std::string>(entry, "file").value_or(""), maybe<int>(entry, "line"),
                                       maybe<int>(entry, "column"), entry.at("message")});
    for (const Json& point : points) results.points.push_back(read_point(point, points.size()));
    for (const Json& header : maybe<Json>(root, "headers").value_or(Json::array()))
        results.headers[read_path(header.at("path"))] = {header.at("hash")};
    results.default_point = read_default_point(root, results.points);
    if (timing.contains("timer")) results.timer = named(timing.at("timer"), timer_names);
    results.timer_floor_ms = maybe<double>(timing, "floor_ms");
    results.space = maybe<Json>(root, "space").transform(read_space);
    results.capture = maybe<Json>(root, "capture").transform(read_replay);
    results.ceilings = maybe<Json>(root, "ceilings").transform(read_ceilings);
    return results;
}

}  // namespace

Result<Results> parse_results(std::string_view json) try {
    SPILLWAY_TRY(check_json_limits(json, max_values));
    return read_root(Json::parse(json));
} catch (const std::bad_alloc&) {
    return bad_input("There is not enough memory to read it.");
} catch (const std::exception& error) {
    return bad_input(
        fmt("It is not a results file, or is damaged: {}. 'spillway sweep --out' writes one.", cause_of(error)));
}

Result<Results> read_results(const fs::path& path) {
    SPILLWAY_LET(file, read_text_file(path, 64U << 20U));
    auto results = parse_results(file.text);
    if (!results) return bad_input(fmt("Cannot open {}. {}", path.string(), results.error().message));
    return results;
}

}  // namespace spillway
