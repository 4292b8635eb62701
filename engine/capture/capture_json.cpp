#include "engine/capture/capture_json.hpp"

#include <stdexcept>
#include <utility>

#include <nlohmann/json.hpp>

#include "engine/base/json_limits.hpp"
#include "engine/base/names.hpp"
#include "engine/base/text.hpp"

namespace spillway {
namespace {

using json = nlohmann::json;

constexpr auto names_of(MemoryKind) {
    return make_names<MemoryKind>({{MemoryKind::device, "device"},
                                   {MemoryKind::host, "host"},
                                   {MemoryKind::variable, "variable"},
                                   {MemoryKind::constant, "constant"},
                                   {MemoryKind::array, "array"}});
}

constexpr auto names_of(TextureStorage) {
    return make_names<TextureStorage>(
        {{TextureStorage::linear, "linear"}, {TextureStorage::pitched, "pitched"}, {TextureStorage::array, "array"}});
}

// Each of these calls `key` with a struct's keys and members. Those of a capture are a stored format: never rename one.
// clang-format off
void list_keys(Dim3& it, const auto& key) { key("x", it.x); key("y", it.y); key("z", it.z); }
void list_keys(AccessWindow& it, const auto& key) {
    key("address", it.address); key("bytes", it.bytes); key("hit_ratio_bits", it.hit_ratio_bits);
    key("hit_property", it.hit_property); key("miss_property", it.miss_property);
}
void list_keys(LaunchConfig& it, const auto& key) {
    key("grid", it.grid); key("block", it.block); key("cluster", it.cluster); key("shared_bytes", it.shared_bytes);
    key("cooperative", it.cooperative); key("carveout", it.carveout); key("cache_config", it.cache_config);
    key("cluster_scheduling", it.cluster_scheduling); key("preferred_cluster", it.preferred_cluster);
    key("access_window", it.access_window);
}
void list_keys(ArrayShape& it, const auto& key) {
    key("width", it.width); key("height", it.height); key("depth", it.depth); key("format", it.format);
    key("channels", it.channels); key("flags", it.flags);
}
void list_keys(Texture& it, const auto& key) {
    key("surface", it.is_surface); key("storage", it.storage); key("shape", it.shape); key("pitch", it.pitch_bytes);
    key("address_modes", it.address_modes); key("filter_mode", it.filter_mode); key("flags", it.flags);
    key("border_bits", it.border_bits);
}
void list_keys(CapturedPointer& it, const auto& key) {
    key("holder", it.holder); key("offset", it.offset); key("value", it.value);
}
void list_keys(MemoryRange& it, const auto& key) { key("address", it.address); key("bytes", it.bytes); }
void list_keys(LaunchGroup& it, const auto& key) {
    key("key", it.key); key("shape_key", it.shape_key); key("grid", it.grid); key("block", it.block);
    key("shared_bytes", it.shared_bytes); key("arguments", it.arguments); key("launches", it.launches);
    key("timed", it.timed_launches); key("total_ns", it.total_ns);
}
void list_keys(PointerOverlap& it, const auto& key) {
    key("first", it.first); key("second", it.second); key("same_address", it.is_same_address);
}
void list_keys(LaunchSummary& it, const auto& key) {
    key("groups", it.groups); key("varying_parameters", it.varying_parameters); key("overlaps", it.overlaps);
}
void list_keys(SiblingCapture& it, const auto& key) { key("id", it.id); key("represented_ns", it.represented_ns); }
void list_keys(KernelInProgram& it, const auto& key) {
    key("summary", it.summary); key("launches", it.launches); key("kernel_ns", it.kernel_ns);
    key("all_kernels_ns", it.all_kernels_ns); key("siblings", it.siblings);
}
void list_keys(CapturedMemory& it, const auto& key) {
    key("kind", it.kind); key("address", it.address); key("bytes", it.bytes); key("symbol", it.symbol);
    key("shape", it.shape); key("pointer", it.pointer); key("changed_blocks", it.changed_blocks);
    key("pool", it.pool);
}
void list_keys(CapturedTexture& it, const auto& key) {
    key("handle", it.handle); key("texture", it.texture); key("memory", it.memory); key("offset", it.offset);
}
void list_keys(CaptureOrigin& it, const auto& key) {
    key("program", it.program); key("folder", it.folder); key("source", it.source); key("gpu", it.gpu);
    key("launch_index", it.launch_index); key("time_ns", it.time_ns); key("repeat_ns", it.repeat_ns);
    key("local_bytes", it.local_bytes); key("spill_instructions", it.spill_instructions);
}
void list_keys(Capture& it, const auto& key) {
    key("id", it.id); key("symbol", it.symbol); key("registers", it.registers); key("capability", it.capability);
    key("config", it.config); key("parameters", it.parameters); key("stack_bytes", it.stack_bytes);
    key("heap_bytes", it.heap_bytes); key("cubin_bytes", it.cubin_bytes); key("memory", it.memory);
    key("textures", it.textures); key("origin", it.origin); key("remote_path", it.remote_path);
    key("persisting_l2_bytes", it.persisting_l2_bytes); key("multiprocessors", it.multiprocessors);
    key("in_program", it.in_program);
}
void list_keys(Selection& it, const auto& key) {
    key("patterns", it.patterns); key("skip", it.skip); key("takes_longest", it.takes_longest);
    key("kernels", it.kernels); key("launches", it.launches);
}
void list_keys(RecorderSettings& it, const auto& key) {
    key("selection", it.selection); key("max_bytes", it.max_bytes); key("cupti", it.cupti);
}
void list_keys(TimeSpan& it, const auto& key) { key("s", it.start_ns); key("e", it.end_ns); key("b", it.busy_ns); }
void list_keys(KernelUse& it, const auto& key) {
    key("symbol", it.symbol); key("direct", it.direct_launches); key("graph", it.graph_launches);
    key("timed", it.timed_launches); key("total_ns", it.total_ns); key("longest_ns", it.longest_ns);
    key("config", it.config); key("registers", it.registers); key("shared_bytes", it.static_shared_bytes);
    key("capability", it.capability); key("autotuning", it.autotuning_launches); key("spans", it.spans);
    key("summary", it.summary);
}
void list_keys(CaptureAttempt& it, const auto& key) {
    key("symbol", it.symbol); key("launch_index", it.launch_index); key("started_ns", it.started_ns);
    key("file", it.file); key("problem", it.problem); key("repeats_ns", it.repeats_ns); key("time_ns", it.time_ns);
    key("group_key", it.group_key); key("shape_key", it.shape_key);
}
void list_keys(ProcessLog& it, const auto& key) {
    key("kernels", it.kernels); key("attempts", it.attempts); key("problem", it.problem); key("ended", it.has_ended);
    key("recording_ns", it.recording_ns); key("graph_pauses", it.has_graph_pauses);
}
void list_keys(PoolTrialStart& it, const auto& key) { key("device", it.device); key("variables", it.variables); }
void list_keys(PoolTrialRequest& it, const auto& key) {
    key("capture", it.capture); key("trials", it.trials); key("timeout_ms", it.timeout_ms);
}
void list_keys(PoolTrialAnswer& it, const auto& key) { key("passed", it.passed); key("problem", it.problem); }
// clang-format on

/// Strings hold any bytes, as parameters and paths do, so those that are not plain ASCII are written as %XX.
std::string percent_encoded(std::string_view bytes) {
    std::string text;
    for (const unsigned char byte : bytes)
        text +=
            byte < ' ' || byte > '~' || byte == '%' ? fmt("%{:02X}", byte) : std::string(1, static_cast<char>(byte));
    return text;
}

std::string percent_decoded(std::string_view text) {
    std::string bytes;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto byte = text[i] == '%' ? to_integer<unsigned char>(text.substr(i + 1, 2), 16) : std::nullopt;
        bytes += byte ? static_cast<char>(*byte) : text[i];
        if (byte) i += 2;
    }
    return bytes;
}

template <class T>
json written(T& value) {
    if constexpr (std::is_same_v<T, std::string>) {
        return percent_encoded(value);
    } else if constexpr (std::is_enum_v<T>) {
        return names_of(value)[value];
    } else if constexpr (std::is_integral_v<T>) {
        return value;
    } else if constexpr (requires { value.has_value(); }) {
        return value ? written(*value) : json();
    } else if constexpr (std::ranges::range<T>) {
        json list = json::array();
        for (auto& item : value) list.push_back(written(item));
        return list;
    } else {
        json object = json::object();
        list_keys(value, [&](const char* key, auto& member) { object[key] = written(member); });
        return object;
    }
}

template <class T>
void read_into(const json& stored, T& value) {
    if constexpr (std::is_same_v<T, std::string>) {
        value = percent_decoded(stored.get<std::string>());
    } else if constexpr (std::is_enum_v<T>) {
        const auto known = names_of(value).parse(stored.get<std::string>());
        if (!known) throw std::invalid_argument("a kind of memory is unknown");
        value = *known;
    } else if constexpr (std::is_same_v<T, bool>) {
        value = stored.get<bool>();
    } else if constexpr (std::is_integral_v<T>) {
        if (!stored.is_number_unsigned() || !std::in_range<T>(stored.get<std::uint64_t>()))
            throw std::invalid_argument("a number is out of range");
        value = stored.get<T>();
    } else if constexpr (requires { value.has_value(); }) {
        if (!stored.is_null()) read_into(stored, value.emplace());
    } else if constexpr (std::ranges::range<T>) {
        if constexpr (requires { value.resize(0); }) value.resize(stored.size());
        for (std::size_t i = 0; i < value.size(); ++i) read_into(stored.at(i), value[i]);
    } else {
        list_keys(value, [&](const char* key, auto& member) {
            constexpr bool may_be_absent = requires { member.has_value(); };  // as those are that later formats added
            if (!may_be_absent || stored.contains(key)) read_into(stored.at(key), member);
        });
    }
}

}  // namespace

template <class T>
std::string capture_json(const T& value) {
    T copy = value;
    return written(copy).dump();
}

template <class T>
Result<T> parse_capture_json(std::string_view text) try {
    constexpr std::size_t max_values = 2'000'000;
    SPILLWAY_TRY(check_json_limits(text, max_values));
    T value;
    read_into(json::parse(text), value);
    return value;
} catch (const std::exception& error) {
    return bad_input(fmt("Its description is not valid: {}.", error.what()));
}

template std::string capture_json(const Capture&);
template std::string capture_json(const RecorderSettings&);
template std::string capture_json(const ProcessLog&);
template std::string capture_json(const PoolTrialStart&);
template std::string capture_json(const PoolTrialRequest&);
template std::string capture_json(const PoolTrialAnswer&);
template Result<PoolTrialStart> parse_capture_json(std::string_view);
template Result<PoolTrialRequest> parse_capture_json(std::string_view);
template Result<PoolTrialAnswer> parse_capture_json(std::string_view);
template Result<Capture> parse_capture_json(std::string_view);
template Result<RecorderSettings> parse_capture_json(std::string_view);
template Result<ProcessLog> parse_capture_json(std::string_view);

}  // namespace spillway
