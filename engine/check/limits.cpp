#include "engine/check/limits.hpp"

#include <map>

#include <fnmatch.h>

#include "engine/base/text.hpp"
#include "engine/experiment/toml.hpp"
#include "engine/project/binary_sizing.hpp"
#include "engine/project/footprint.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/text_file.hpp"

namespace spillway {
namespace {

constexpr std::size_t max_limits_bytes = 1U << 20U;

/// The folder with .git in it; empty if there is none.
fs::path repository_of(fs::path folder) {
    while (folder.has_relative_path() && !is_present(folder / ".git")) folder = folder.parent_path();
    return folder.has_relative_path() ? folder : fs::path();
}

/// Without the folders above the project, whose names differ from one checkout to the next.
std::string path_in_project(const fs::path& file) {
    thread_local std::map<std::pair<fs::path, fs::path>, std::string> known;  // it is asked for each kernel
    const fs::path here = fs::current_path();
    const auto [entry, is_new] = known.try_emplace({here, file});
    if (!is_new) return entry->second;
    const fs::path path = real_path(file.parent_path()) / file.filename();
    for (const fs::path& root : {repository_of(here), repository_of(path.parent_path())})
        if (!root.empty() && path.native().starts_with((root / "").native()))
            return entry->second = path.lexically_relative(root);
    return entry->second = path.lexically_relative(here);
}

/// Gives what is wrong with it, or nothing.
std::string read_key(std::string_view key, const toml::node& node, LimitEntry& entry) {
    const std::string text = node.value_or("");
    const auto whole = [&](std::optional<int>& limit, int least, int most) {
        limit = node.is_boolean() ? std::nullopt : node.value<int>();
        return limit >= least && limit <= most ? "" : fmt("{} takes a whole number from {} to {}.", key, least, most);
    };
    if (key == "max_regs") return whole(entry.limits.max_registers, 1, max_registers);
    if (key == "max_local") return whole(entry.limits.max_local_bytes, 0, 1 << 30);
    if (const auto path = key.starts_with("max_") ? slow_path_names.parse(after(key, "max_")) : std::nullopt) {
        std::optional<int> most;
        std::string problem = whole(most, 0, 1 << 30);
        entry.limits.max_slow_paths[*path] = most.value_or(0);
        return problem;
    }
    if (key == "min_occupancy") {
        const auto least = entry.limits.min_occupancy = node.value<double>();
        return least >= 0 && least <= 1 ? "" : "min_occupancy takes a fraction from 0 to 1. For 50%, write 0.5.";
    }
    if (key == "kernel" || key == "file") {
        (key == "kernel" ? entry.selector.kernel : entry.selector.file) = text;
        return text.empty() ? fmt("{} takes one pattern in quotes.", key) : "";
    }
    if (key != "arch")
        return unknown_key_message(key, {"kernel", "file", "arch", "max_regs", "max_local", "min_occupancy", "max_fp64",
                                         "max_div64", "max_narrow", "max_generic"});
    const auto arch = parse_arch(text);
    if (arch) entry.selector.arch = *arch;
    return arch ? "" : arch.error().message;
}

}  // namespace

void Limits::add(const Limits& more) {
    if (more.max_registers) max_registers = more.max_registers;
    if (more.max_local_bytes) max_local_bytes = more.max_local_bytes;
    if (more.min_occupancy) min_occupancy = more.min_occupancy;
    for (const auto& [path, most] : more.max_slow_paths) max_slow_paths[path] = most;
}

bool Selector::matches(const fs::path& path, const std::optional<Arch>& own_arch, const std::string& symbol,
                       const std::string& signature) const {
    const auto fits_file = [&] {
        return file.starts_with('/') ? fnmatch(file.c_str(), path.c_str(), 0) == 0
                                     : fnmatch(("*/" + file).c_str(), ("/" + path_in_project(path)).c_str(), 0) == 0;
    };
    return (!arch || (own_arch && covers(*arch, *own_arch))) &&
           (kernel.empty() || (!signature.empty() && match_kernel(kernel, symbol, signature) == Match::exact)) &&
           (file.empty() || fits_file());
}

bool Selector::matches(const Sizing& sizing, const SizedKernel& sized) const {
    return std::ranges::any_of(std::array{sizing.file, sized.location.file(sizing.file)}, [&](const fs::path& path) {
        return matches(path, sizing.options.arch, sized.symbol, sized.footprint.signature);
    });
}

Result<LimitsFile> parse_limits(std::string_view text, const fs::path& path) {
    const auto refuse = [&](const toml::source_region& place, std::string_view why) {
        return bad_input(fmt("{}:{}: {}", path.filename().string(), place.begin.line, why));
    };
    SPILLWAY_TRY(check_nesting(text, path));
    toml::table root;
    try {
        root = toml::parse(text);
    } catch (const toml::parse_error& error) {
        return refuse(error.source(), fmt("this is not valid TOML. {}.", error.description()));
    }
    if (const toml::node* format = root.get("format"); format != nullptr && format->value<int>() != limits_format)
        return refuse(format->source(),
                      fmt("this Spillway reads only format = {}. Write that, or use a newer one.", limits_format));
    for (const auto& [key, node] : root)
        if (key != "format" && ((key != "limit" && key != "exclude") || !node.is_array_of_tables()))
            return refuse(
                key.source(),
                "a limits file holds tables that are each headed [[limit]] or [[exclude]], with two brackets.");
    if (!root.contains("limit") && !root.contains("exclude"))
        return bad_input(fmt("{} has no [[limit]].", path.filename().string()));

    LimitsFile file;
    for (const std::string_view kind : {"limit", "exclude"}) {
        if (!root.contains(kind)) continue;
        for (const toml::node& table : *root[kind].as_array()) {
            LimitEntry entry{{.line = static_cast<int>(table.source().begin.line)}};
            for (const auto& [key, node] : *table.as_table())
                if (const std::string problem = read_key(key, node, entry); !problem.empty())
                    return refuse(key.source(), problem);
            const Selector& selector = entry.selector;
            if (kind == "limit" && !entry.limits.has_any())
                return refuse(table.source(), "this [[limit]] needs max_regs, max_local or min_occupancy.");
            if (kind == "exclude" &&
                (entry.limits.has_any() || (selector.kernel.empty() && selector.file.empty() && !selector.arch)))
                return refuse(table.source(), "an [[exclude]] names a kernel, a file or an arch, and takes no limit.");
            if (kind == "limit")
                file.limits.push_back(entry);
            else
                file.exclusions.push_back(selector);
        }
    }
    return file;
}

Result<LimitsFile> read_limits(const fs::path& path) {
    SPILLWAY_LET(file, read_text_file(path, max_limits_bytes));
    return parse_limits(file.text, path);
}

}  // namespace spillway
