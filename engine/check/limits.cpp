#include "engine/check/limits.hpp"

#include <fnmatch.h>

#include "engine/base/text.hpp"
#include "engine/experiment/toml.hpp"
#include "engine/project/binary_sizing.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/text_file.hpp"

namespace spillway {
namespace {

constexpr std::size_t max_limits_bytes = 1U << 20U;

/// Gives what is wrong with it, or nothing.
std::string read_key(std::string_view key, const toml::node& node, LimitEntry& entry) {
    const std::string text = node.value_or("");
    const auto whole = [&](std::optional<int>& limit, int least, int most) {
        limit = node.is_boolean() ? std::nullopt : node.value<int>();
        return limit >= least && limit <= most ? "" : fmt("{} takes a whole number from {} to {}.", key, least, most);
    };
    if (key == "max_regs") return whole(entry.limits.max_registers, 1, max_registers);
    if (key == "max_local") return whole(entry.limits.max_local_bytes, 0, 1 << 30);
    if (key == "min_occupancy") {
        const auto least = entry.limits.min_occupancy = node.value<double>();
        return least >= 0 && least <= 1 ? "" : "min_occupancy takes a fraction from 0 to 1. For 50%, write 0.5.";
    }
    if (key == "kernel" || key == "file") {
        (key == "kernel" ? entry.kernel : entry.file) = text;
        return text.empty() ? fmt("{} takes one pattern in quotes.", key) : "";
    }
    if (key != "arch")
        return unknown_key_message(key, {"kernel", "file", "arch", "max_regs", "max_local", "min_occupancy"});
    const auto arch = parse_arch(text);
    if (arch) entry.arch = *arch;
    return arch ? "" : arch.error().message;
}

}  // namespace

void Limits::add(const Limits& more) {
    if (more.max_registers) max_registers = more.max_registers;
    if (more.max_local_bytes) max_local_bytes = more.max_local_bytes;
    if (more.min_occupancy) min_occupancy = more.min_occupancy;
}

bool LimitEntry::applies_to(const Sizing& sizing, const SizedKernel& sized) const {
    return (!arch || covers(*arch, sizing.options.arch)) &&
           (file.empty() || fnmatch(("*/" + file).c_str(), ("/" + sizing.file.native()).c_str(), 0) == 0) &&
           (kernel.empty() || match_kernel(kernel, sized.symbol, sized.footprint.signature) == Match::exact);
}

Result<std::vector<LimitEntry>> parse_limits(std::string_view text, const fs::path& path) {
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
        if (key != "format" && (key != "limit" || !node.is_array_of_tables()))
            return refuse(key.source(),
                          "a limits file holds tables that are each headed [[limit]], with two brackets.");
    if (!root.contains("limit")) return bad_input(fmt("{} has no [[limit]].", path.filename().string()));

    std::vector<LimitEntry> entries;
    for (const toml::node& table : *root["limit"].as_array()) {
        LimitEntry& entry = entries.emplace_back();
        entry.line = static_cast<int>(table.source().begin.line);
        for (const auto& [key, node] : *table.as_table())
            if (const std::string problem = read_key(key, node, entry); !problem.empty())
                return refuse(key.source(), problem);
        if (!entry.limits.has_any())
            return refuse(table.source(), "this [[limit]] needs max_regs, max_local or min_occupancy.");
    }
    return entries;
}

Result<std::vector<LimitEntry>> read_limits(const fs::path& path) {
    SPILLWAY_LET(file, read_text_file(path, max_limits_bytes));
    return parse_limits(file.text, path);
}

}  // namespace spillway
