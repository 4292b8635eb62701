#include "engine/compile/triton.hpp"

#include <nlohmann/json.hpp>

#include "engine/base/json_limits.hpp"
#include "engine/base/text.hpp"
#include "engine/ptx/module.hpp"

namespace spillway {

namespace {

constexpr int most_triton_bytes = 1 << 20;

/// Null unless it is Triton's.
nlohmann::json triton_metadata(const fs::path& code) {
    const auto text = read_file(triton_metadata_path(code), most_triton_bytes);
    if (!text || !check_json_limits(*text, most_triton_bytes)) return nullptr;
    auto metadata = nlohmann::json::parse(*text, nullptr, false);
    return metadata.contains("num_warps") && metadata.contains("shared") && metadata["shared"].is_number_unsigned() &&
                   metadata["shared"] <= most_triton_bytes
               ? metadata
               : nlohmann::json();
}

}  // namespace

fs::path triton_metadata_path(const fs::path& code) {
    return fs::path(code).replace_extension(".json");
}

std::optional<int> triton_shared_bytes(const fs::path& code) {
    const auto metadata = triton_metadata(code);
    return metadata.is_null() ? std::nullopt : std::optional(metadata["shared"].get<int>());
}

std::string describe_triton_entry(const fs::path& code) {
    auto metadata = triton_metadata(code);
    if (metadata.is_null()) return {};
    std::vector parts{metadata["num_warps"].dump() + " warps"};
    if (metadata["num_stages"].is_number()) parts.push_back(metadata["num_stages"].dump() + " stages");
    parts.push_back(format_bytes(metadata["shared"].get<std::uint64_t>()) + " shared");
    for (const auto& [name, value] : metadata["constants"].items()) parts.push_back(name + "=" + value.dump());
    return join(parts, ", ");
}

std::vector<fs::path> triton_entries_of(const fs::path& script) {
    const fs::path home = environment_variable("TRITON_HOME").value_or(environment_variable("HOME").value_or(""));
    const fs::path cache = environment_variable("TRITON_CACHE_DIR").value_or(home / ".triton/cache");
    const fs::path wanted = real_path(script);
    const auto is_script = [&](const auto& numbered) { return real_path(numbered.second) == wanted; };
    std::vector<fs::path> entries;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(cache, error); entry != fs::recursive_directory_iterator();
         entry.increment(error))
        if (fs::path cubin = fs::path(entry->path()).replace_extension(".cubin");
            entry->path().extension() == ".ptx" && is_file(cubin) &&
            std::ranges::any_of(ptx_files(read_file(entry->path()).value_or("")), is_script))
            entries.push_back(std::move(cubin));
    std::ranges::sort(entries);
    return entries;
}

}  // namespace spillway
