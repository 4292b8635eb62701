#include "engine/compile/triton.hpp"

#include <nlohmann/json.hpp>

#include "engine/base/json_limits.hpp"

namespace spillway {

fs::path triton_metadata_path(const fs::path& code) {
    return fs::path(code).replace_extension(".json");
}

std::optional<int> triton_shared_bytes(const fs::path& code) {
    constexpr int most_bytes = 1 << 20;
    const auto text = read_file(triton_metadata_path(code), most_bytes);
    if (!text || !check_json_limits(*text, most_bytes)) return std::nullopt;
    const auto metadata = nlohmann::json::parse(*text, nullptr, false);
    if (!metadata.contains("num_warps") || !metadata.contains("shared")) return std::nullopt;
    const auto& shared = metadata["shared"];
    return shared.is_number_unsigned() && shared <= most_bytes ? std::optional(shared.get<int>()) : std::nullopt;
}

}  // namespace spillway
