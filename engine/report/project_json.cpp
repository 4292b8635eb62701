#include "engine/report/project_json.hpp"

#include <algorithm>

#include "engine/base/byte_scan.hpp"
#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/report/kernel_columns.hpp"
#include "engine/report/project_tables.hpp"
#include "engine/results/json.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

Json build_json(const Sizing& sizing) {
    return {{"compiler", sizing.compiler ? Json(compiler_names[*sizing.compiler]) : Json()},
            {"compiler_version", text_or_null(sizing.compiler_version)},
            {"arch", sizing.has_arch() ? Json(sizing.options.arch.name()) : Json()},
            {"cap", or_null(sizing.options.cap)}};
}

/// On one line. Names are most of a large list, and the library would decode each of their characters.
void append_object(std::string& text, const Json& object) {
    const auto is_special = [](signed char c) { return c < ' ' || c == '"' || c == '\\'; };
    for (char separator = '{'; const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
        text.append({std::exchange(separator, ','), '"'}).append(key) += "\":";
        if (const auto* string = value.get_ptr<const std::string*>();
            string != nullptr && !has_byte(*string, is_special))
            text.append("\"").append(*string) += '"';
        else if (value.is_number_integer())
            text += std::to_string(value.get<std::int64_t>());
        else
            text += value.is_null() ? "null" : value.dump(-1, ' ', false, Json::error_handler_t::replace);
    }
    text += '}';
}

Json arch_json(const std::optional<Arch>& arch) {
    return arch ? Json(arch->name()) : Json();
}

Json not_judged_json(const std::vector<NotJudged>& all) {
    Json list = Json::array();
    for (const NotJudged& each : all)
        list.push_back({{"file", each.file.native()},
                        {"arch", arch_json(each.arch)},
                        {"kernel", text_or_null(each.kernel)},
                        {"reason", each.reason},
                        {"remedy", each.remedy}});
    return list;
}

/// `format`, `diagnostics` and `files`, and the compiler, architecture and cap: null unless all the files share them.
Json project_json(const Project& project) {
    Json root{{"format", json_format}};
    const auto first = std::ranges::find_if(project.files, &Sizing::is_sized);
    root.update(build_json(first == project.files.end() ? project.files.front() : *first));
    Json files = Json::array();
    std::vector<Diagnostic> diagnostics;
    for (const Sizing& sizing : project.files) {
        if (!sizing.is_sized) continue;
        const Json build = build_json(sizing);
        for (const auto& [key, value] : build.items())
            if (root[key] != value) root[key] = nullptr;
        files.push_back(
            {{"file", sizing.file.native()}, {"succeeded", sizing.succeeded}, {"kernels", sizing.kernels.size()}});
        files.back().update(build);
        diagnostics.insert(diagnostics.end(), sizing.diagnostics.begin(), sizing.diagnostics.end());
    }
    root["diagnostics"] = diagnostics_json(diagnostics);
    root["files"] = std::move(files);
    root["not_judged"] = not_judged_json(project.not_judged());
    return root;
}

Json message_json(const CheckMessage& message) {
    Json entry = diagnostics_json({message.diagnostic}).front();
    const Sizing* file = message.subject.file;
    entry.update({{"rule", rule_names[message.rule]},
                  {"kernel", text_or_null(message.kernel)},
                  {"arch", message.not_judged ? arch_json(message.not_judged->arch)
                           : file != nullptr  ? Json(file->options.arch.name())
                                              : Json()},
                  {"value", or_null(message.value)},
                  {"limit", or_null(message.limit)}});
    return entry;
}

Json change_json(const KernelChange& change, const Project& before, const Project& after) {
    const auto side = [](const Project& project, const ProjectKernel& kernel) {
        return kernel.kernel != nullptr ? kernel_json({project, kernel}) : Json();
    };
    const auto& [file, kernel] = change.either();
    return {{"change", trend_names[change.trend]},
            {"name", without_parameters(kernel->footprint.signature)},
            {"file", file->file.native()},
            {"arch", file->options.arch.name()},
            {"began_to_spill", change.began_to_spill},
            {"stopped_spilling", change.stopped_spilling},
            {"occupancy_change", change.occupancy_gain()},
            {"a", side(before, change.before)},
            {"b", side(after, change.after)}};
}

/// Writes `root` with one more key, for a list that may be too long to hold whole. Its items are made on every core.
void write_with_list(const Json& root, const std::string& key, std::size_t count,
                     const std::function<Json(std::size_t)>& item_at, const Writer& write) {
    constexpr std::size_t items_in_part = 256;
    constexpr std::size_t parts_at_once = 8;
    const std::string head = json_text(root);
    write(fmt("{},\n  {}: [", head.substr(0, head.rfind("\n}")), Json(key).dump()));
    std::vector<std::string> parts(parts_at_once);
    std::vector<std::string> written(parts_at_once);
    std::jthread writer;  // of the parts before
    for (std::size_t first = 0; first < count; first += items_in_part * parts_at_once) {
        parallel_for(parts.size(), [&](std::size_t part) {
            const std::size_t begin = first + (part * items_in_part);
            parts[part].clear();
            for (std::size_t i = begin; i < std::min(count, begin + items_in_part); ++i)
                append_object(parts[part].append(i == 0 ? "\n    " : ",\n    "), item_at(i));
        });
        writer = {};
        parts.swap(written);
        writer = std::jthread([&] { std::ranges::for_each(written, write); });
    }
    writer = {};
    write("\n  ]\n}\n");
}

}  // namespace

void write_inspection_json(const Project& project, const std::vector<ProjectKernel>& kernels,
                           const std::vector<KernelListings>& listings, const Writer& write) {
    Json root = project_json(project);
    root["templates"] = Json::array();
    for (const Sizing& sizing : project.files)
        for (const KernelText& text : sizing.templates)
            root["templates"].push_back(
                {{"name", text.name}, {"parameters", text.template_parameters}, {"file", sizing.file.native()}});
    const auto entry_at = [&](std::size_t i) {
        const SizedKernel& kernel = *kernels[i].kernel;
        Json entry = kernel_json({project, kernels[i]});
        add_location(entry, kernel.location);
        entry["block_guessed"] = kernel.block_is_guessed;
        entry["notes"] = kernel.notes;
        if (!listings.empty()) add_listings(entry, listings[i]);
        return entry;
    };
    write_with_list(root, "kernels", kernels.size(), entry_at, write);
}

void write_check_json(const CheckOutcome& outcome, const Limits& limits, const Writer& write) {
    Json root{{"format", json_format}, {"passed", passes(outcome.project, outcome.messages)}};
    root.update(project_json(outcome.project));
    root["not_judged"] = not_judged_json(not_judged_in(outcome.project, outcome.messages));
    root["excluded"] = Json::array();
    for (const Excluded& each : outcome.excluded)
        root["excluded"].push_back(
            {{"file", each.file.native()}, {"arch", arch_json(each.arch)}, {"kernel", text_or_null(each.kernel)}});
    root["limits"] = {{"max_regs", or_null(limits.max_registers)},
                      {"max_local", or_null(limits.max_local_bytes)},
                      {"min_occupancy", or_null(limits.min_occupancy)}};
    for (const auto& [path, most] : limits.max_slow_paths) root["limits"]["max_" + slow_path_names[path]] = most;
    Json& messages = root["messages"] = Json::array();
    for (const CheckMessage& message : outcome.messages) messages.push_back(message_json(message));
    const auto kernels = kernels_of(outcome.project);
    const auto entry_at = [&](std::size_t i) {
        const auto& [file, kernel] = kernels[i];
        Json entry = kernel_json({outcome.project, kernels[i]});
        entry["input"] = file->file.native();
        entry["file"] = kernel->location.file(file->file).native();
        entry["line"] = file->is_binary ? Json() : Json(std::max(kernel->location.line(), 1));
        return entry;
    };
    write_with_list(root, "kernels", kernels.size(), entry_at, write);
}

void write_diff_json(const ProjectDiff& diff, const Project& before, const Project& after, const Writer& write) {
    Json root{
        {"format", json_format}, {"a", project_json(before)}, {"b", project_json(after)}, {"summary", describe(diff)}};
    for (const auto& [trend, name] : trend_names.entries)
        root["counts"][std::string(name)] = std::ranges::count(diff.changes, trend, &KernelChange::trend);
    root["counts"]["unchanged"] = diff.unchanged;
    write_with_list(
        root, "kernels", diff.changes.size(),
        [&](std::size_t i) { return change_json(diff.changes[i], before, after); }, write);
}

}  // namespace spillway
