#include "engine/check/baseline.hpp"

#include <algorithm>
#include <cstdio>
#include <set>
#include <stdexcept>

#include <sys/file.h>
#include <sys/stat.h>

#include "engine/base/json_limits.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/option_text.hpp"
#include "engine/results/json.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/text_file.hpp"

namespace spillway {
namespace {

constexpr std::uintmax_t max_baseline_bytes = 256U << 20U;
constexpr std::size_t max_baseline_values = 4'000'000;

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
    footprint.signature = readable_signature(footprint.signature);  // the first release left long ones mangled
    footprint.lambda_hash = object.value("lambda_hash", "");
    if (!object.at("spill_bytes").is_null()) footprint.spill_bytes = read_count(object, "spill_bytes");
    if (!object.at("local_bytes").is_null()) footprint.local_bytes = read_count(object, "local_bytes");
    if (!object.at("block").is_null()) footprint.block = read_count(object, "block");
    if (object.contains("spill_instructions")) footprint.spill_instructions = read_count(object, "spill_instructions");
    if (object.at("occupancy").is_null()) return footprint;
    footprint.occupancy = object.at("occupancy").get<double>();
    if (footprint.occupancy < 0 || footprint.occupancy > 1 || footprint.block.value_or(0) == 0)
        throw std::invalid_argument("an occupancy is not from 0 to 1, or has no block");
    return footprint;
}

Result<Baseline> read_entry(const Json& entry) {
    SPILLWAY_LET(arch, parse_arch(entry.at("arch").get<std::string>()));
    Baseline baseline{entry.at("file"), arch, entry.at("compiler"), entry.at("options")};
    for (const Json& kernel : entry.at("kernels")) baseline.kernels.push_back(read_footprint(kernel));
    return baseline;
}

Result<Baselines> parse_baselines(std::string_view text) try {
    SPILLWAY_TRY(check_json_limits(text, max_baseline_values));
    const Json root = Json::parse(text);
    Baselines baselines{.is_of_project = root.at("kind") == "project-baseline"};
    if (!baselines.is_of_project && root.at("kind") != "baseline")
        throw std::invalid_argument("its 'kind' is not \"baseline\"");
    if (root.at("format") != baseline_format)
        return bad_input(fmt("It has format {}, and this Spillway reads format {}. Use a newer Spillway.",
                             root.at("format").dump(), baseline_format));
    const Json only = baselines.is_of_project ? Json() : Json::array({root});
    for (const Json& entry : baselines.is_of_project ? root.at("files") : only) {
        SPILLWAY_LET(baseline, read_entry(entry));
        baselines.files.push_back(std::move(baseline));
    }
    return baselines;
} catch (const std::exception& error) {
    return bad_input(
        fmt("It is not a baseline, or is damaged: {}. 'spillway check --save-baseline' writes one.", cause_of(error)));
}

Json entry_json(const Baseline& baseline) {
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
        if (!kernel.lambda_hash.empty()) kernels.back()["lambda_hash"] = kernel.lambda_hash;
        if (kernel.spill_instructions) kernels.back()["spill_instructions"] = *kernel.spill_instructions;
    }
    return {{"file", baseline.file},
            {"arch", baseline.arch.name()},
            {"compiler", baseline.compiler},
            {"options", baseline.options},
            {"kernels", std::move(kernels)}};
}

std::string baseline_text(const Baseline& baseline) {
    Json root{{"format", baseline_format}, {"kind", "baseline"}};
    root.update(entry_json(baseline));
    return json_text(root);
}

std::unexpected<Error> left_as_it_is(const fs::path& path, const std::string& why, std::string_view remedy) {
    return bad_input(fmt("{} is left as it is, since {}. {}", path.string(), why, remedy));
}

/// Makes the file if it is not there. Each save replaces it, so a lock that was waited for may be on an old one.
std::shared_ptr<std::FILE> lock_baseline(const fs::path& path) {
    while (is_file(path) || !is_present(path)) {
        std::FILE* opened = std::fopen(path.c_str(), "ae");
        if (opened == nullptr) break;  // the save says why
        std::shared_ptr<std::FILE> file(opened, std::fclose);
        struct stat locked{};
        struct stat named{};
        if (flock(fileno(opened), LOCK_EX) != 0 || fstat(fileno(opened), &locked) != 0) break;
        if (stat(path.c_str(), &named) == 0 && named.st_ino == locked.st_ino) return file;
    }
    return nullptr;
}

/// None if there is nothing in its place.
Result<std::optional<Baselines>> baselines_to_replace(const fs::path& path) {
    if (std::error_code error; !is_file(path) || fs::is_empty(path, error)) return std::nullopt;
    if (auto old = read_baselines(path)) return std::move(*old);
    return left_as_it_is(path, "it is not a baseline that this Spillway reads",
                         "Name another file, or remove it first.");
}

}  // namespace

Baseline baseline_of(const Sizing& sizing) {
    Baseline baseline{sizing.file.filename(), sizing.options.arch, "", options_in_baseline(sizing)};
    if (sizing.compiler) baseline.compiler = compiler_label(*sizing.compiler, sizing.compiler_version);
    for (const SizedKernel& sized : sizing.kernels) baseline.kernels.push_back(sized.footprint);
    return baseline;
}

std::string options_in_baseline(const Sizing& sizing) {
    return sizing.compiler ? options_text(sizing.options, *sizing.compiler) : "";
}

BaselineScope::BaselineScope(const Project& project, const Baselines& baselines) : project_(project) {
    for (const Sizing& sizing : project.files) {
        if (!sizing.has_arch()) unsized_.insert(baselines.name_of(sizing.file));
        if (sizing.is_binary || !sizing.compile_commands.empty())
            with_own_archs_.insert(baselines.name_of(sizing.file));
    }
}

bool BaselineScope::holds(const Baseline& entry) const {
    const auto& asked = project_.asked_archs;
    return (asked.empty() || std::ranges::contains(asked, entry.arch.capability, &Arch::capability)) &&
           !unsized_.contains(entry.file) &&
           (with_own_archs_.contains(entry.file) || (project_.is_whole_database && !entry.compiler.empty()));
}

std::string Baselines::name_of(const fs::path& file) const {
    return is_of_project ? (real_path(file.parent_path()) / file.filename()).lexically_relative(folder)
                         : file.filename();
}

Result<Baselines> read_baselines(const fs::path& path) {
    SPILLWAY_LET(file, read_text_file(path, max_baseline_bytes));
    auto baselines = parse_baselines(file.text);
    if (!baselines) return bad_input(fmt("Cannot use {}. {}", path.string(), baselines.error().message));
    baselines->folder = real_path(fs::absolute(path).parent_path());
    return baselines;
}

Result<> save_baseline(const Sizing& sizing, const fs::path& path) {
    Baseline baseline = baseline_of(sizing);
    auto lock = lock_baseline(path);
    SPILLWAY_LET(saved, baselines_to_replace(path));
    if (saved && saved->is_of_project) lock.reset();
    if (!saved) return write_file(path, baseline_text(baseline));
    if (saved->is_of_project) return save_baseline(Project{sizing.file.parent_path(), {sizing}}, path);
    const Baseline& old = saved->files.front();
    if (old.file != baseline.file || old.arch.capability != baseline.arch.capability)
        return left_as_it_is(path, fmt("it is the baseline of {} on {}", old.file, old.arch.name()),
                             "Give each source and architecture its own, or remove it first.");
    if (!sizing.is_whole_file) {
        for (const Footprint& kernel : old.kernels)
            if (kernel.signature != baseline.kernels.front().signature) baseline.kernels.push_back(kernel);
        if (baseline.kernels.size() > 1 && (old.compiler != baseline.compiler || old.options != baseline.options))
            return left_as_it_is(path, "its other kernels are from another compiler or other options",
                                 "Save them all, without --kernel.");
        std::ranges::sort(baseline.kernels, {}, &Footprint::signature);
    }
    return write_file(path, baseline_text(baseline));
}

Result<> save_baseline(const Project& project, const fs::path& path) {
    if (!std::ranges::all_of(project.files, &Sizing::is_whole_file))
        return bad_input("A project's baseline holds whole files. Save it without --kernel.");
    const auto lock = lock_baseline(path);
    SPILLWAY_LET(old, baselines_to_replace(path));
    if (old && !old->is_of_project)
        return left_as_it_is(path, fmt("it is the baseline of {} alone", old->files.front().file),
                             "Name another file, or remove it first.");
    Baselines saved{.is_of_project = true, .folder = real_path(fs::absolute(path).parent_path())};
    std::set<std::pair<std::string, Arch>> replaced;
    for (const Sizing& sizing : project.files) {
        if (sizing.is_sized) replaced.emplace(saved.name_of(sizing.file), sizing.options.arch);
        if (!sizing.kernels.empty()) saved.files.emplace_back(baseline_of(sizing)).file = saved.name_of(sizing.file);
    }
    const BaselineScope scope(project, saved);
    for (Baseline& other : std::move(old).value_or(Baselines{}).files)
        if (!replaced.contains({other.file, other.arch}) && !scope.holds(other) &&
            is_present(saved.folder / other.file))
            saved.files.push_back(std::move(other));
    std::ranges::stable_sort(saved.files, {}, [](const Baseline& each) { return std::tie(each.file, each.arch); });
    Json root{{"format", baseline_format}, {"kind", "project-baseline"}, {"files", Json::array()}};
    for (const Baseline& baseline : saved.files) root["files"].push_back(entry_json(baseline));
    return write_file(path, json_text(root));
}

}  // namespace spillway
