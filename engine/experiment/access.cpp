#include "engine/experiment/access.hpp"

#include <bit>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

constexpr auto access_names = make_names<AccessKind>(
    {{AccessKind::texture, "texture"}, {AccessKind::surface, "surface"}, {AccessKind::tensor_map, "tensor_map"}});

// These have the driver's numbers.
constexpr auto address_mode_names = make_names<unsigned>({{0, "wrap"}, {1, "clamp"}, {2, "mirror"}, {3, "border"}});
constexpr auto filter_names = make_names<unsigned>({{0, "point"}, {1, "linear"}});
constexpr unsigned reads_as_integer = 1;
constexpr unsigned has_normalized_coordinates = 2;
constexpr unsigned allows_surfaces = 2;

constexpr double most_elements = 0x1p37;

std::optional<unsigned> array_format_of(Scalar scalar) {
    constexpr auto formats = std::to_array<std::pair<Scalar, unsigned>>({{Scalar::u8, 1},
                                                                         {Scalar::u16, 2},
                                                                         {Scalar::u32, 3},
                                                                         {Scalar::i8, 8},
                                                                         {Scalar::i16, 9},
                                                                         {Scalar::i32, 10},
                                                                         {Scalar::f16, 16},
                                                                         {Scalar::f32, 32}});
    const auto* found = std::ranges::find(formats, scalar, &std::pair<Scalar, unsigned>::first);
    return found == formats.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::uint64_t> read_sizes(Form& form, const std::string& key, const std::string& about, std::size_t most) {
    form.list(key, about);
    const auto numbers = form.numbers(key, about, Scalar::u32);
    if (numbers.empty()) return {};
    if (numbers.size() <= most && std::ranges::min(numbers) >= 1 &&
        std::ranges::fold_left(numbers, 1.0L, std::multiplies()) <= most_elements)
        return {numbers.begin(), numbers.end()};
    form.reject(key, fmt("This takes one to {} sizes, each 1 or more, with at most 2^37 elements in all.", most));
    return {};
}

std::uint64_t product_of(const std::vector<std::uint64_t>& sizes) {
    return std::ranges::fold_left(sizes, std::uint64_t{1}, std::multiplies());
}

void ask_for_description(Form& form, const std::string& key, std::string_view what, std::string_view example) {
    form.reject(key, fmt("This is {}. Capture a launch of the program, or describe it, as in {}.", what, example));
}

Buffer read_tensor_map(Form& form, const std::string& key, bool is_in_memory) {
    const Scalar scalar =
        form.choice(key + ".type", "of the tensor's elements; float", scalar_names).value_or(Scalar::f32);
    const auto dims = read_sizes(form, key + ".dims", "the tensor's sizes, innermost first", 5);
    const auto box = read_sizes(form, key + ".box", "the sizes of one copy", 5);
    const auto swizzle = form.text(key + ".swizzle", "bytes; 0", {"0", "32", "64", "128"});
    if (dims.empty() || box.empty()) {
        ask_for_description(form, key + (dims.empty() ? ".dims" : ".box"), "a tensor map",
                            R"({ type = "float", dims = [1024, 1024], box = [32, 32] })");
        return {};
    }
    const int swizzle_bytes = to_integer(swizzle.value_or("0")).value_or(0);
    const std::uint64_t row_bytes = box[0] * size_of(scalar);
    if (box.size() != dims.size() || std::ranges::max(box) > 256)
        form.reject(key + ".box", "This takes as many sizes as dims, each at most 256.");
    if (row_bytes % 16 != 0 || (swizzle_bytes > 0 && std::cmp_greater(row_bytes, swizzle_bytes)))
        form.reject(key + ".box", "The innermost size must be a multiple of 16 bytes, and no more than any swizzle.");
    if (dims.size() > 1 && dims[0] * size_of(scalar) % 16 != 0)
        form.reject(key + ".dims", "The innermost size must be a multiple of 16 bytes.");
    return {.element_bytes = size_of(scalar),
            .runs = {{.scalar = scalar}},
            .count = product_of(dims),
            .access = {.tensor_map = TensorMap{dims, {box.begin(), box.end()}, swizzle_bytes, is_in_memory}}};
}

void read_sampling(Form& form, const std::string& key, Texture& texture) {
    texture.filter_mode = form.choice(key + ".filter", "between texels; point", filter_names).value_or(0);
    texture.address_modes.fill(
        form.choice(key + ".address", "outside the texture; clamp", address_mode_names).value_or(1));
    if (form.flag(key + ".normalized_coordinates", "from 0 to 1")) texture.flags |= has_normalized_coordinates;
    if (!form.flag(key + ".normalized_read", "integers are read as floats")) texture.flags |= reads_as_integer;
}

Buffer read_texture(Form& form, const std::string& key, bool is_surface) {
    const Scalar scalar = form.choice(key + ".type", "of a channel; float", scalar_names).value_or(Scalar::f32);
    const unsigned channels = to_integer(form.text(key + ".channels", "1", {"1", "2", "4"}).value_or("1")).value_or(1);
    const bool is_linear = !is_surface && form.has(key + ".count") && !form.has(key + ".dims");
    auto dims = is_linear ? read_sizes(form, key + ".count", "texels in linear memory", 1)
                          : read_sizes(form, key + ".dims", "the CUDA array's width, height, depth", 3);
    const auto format = array_format_of(scalar);
    if (!format) form.reject(key + ".type", "A channel is a float, a half, or an integer of 8, 16 or 32 bits.");
    if (dims.empty())
        ask_for_description(form, key + ".dims", is_surface ? "a surface object" : "a texture object",
                            R"({ type = "float", dims = [512, 512] })");
    if (dims.empty() || !format) return {};

    const std::uint64_t count = product_of(dims);
    dims.resize(3);
    Texture texture{is_surface,
                    is_linear ? TextureStorage::linear : TextureStorage::array,
                    {dims[0], dims[1], dims[2], *format, channels, is_surface ? allows_surfaces : 0}};
    if (!is_surface) read_sampling(form, key, texture);
    return {.element_bytes = size_of(scalar) * channels,
            .runs = {{.scalar = scalar, .count = channels}},
            .count = count,
            .access = {.texture = texture}};
}

Buffer read_pointers(Form& form, const std::string& key, const Type& element) {
    constexpr std::int64_t most_pointers = 1 << 24;
    const auto count = form.whole(key + ".count", "pointers", 1, most_pointers);
    const auto each = form.whole(key + ".each", "elements that each points at", 1,
                                 static_cast<std::int64_t>(most_elements) / count.value_or(1));
    const auto runs = runs_of(element);
    if (!runs) form.reject(key, "Its pointers do not lead to plain numbers. Capture a launch of the program.");
    if (runs && (!count || !each))
        ask_for_description(form, key + (count ? ".each" : ".count"), "an array of pointers",
                            "{ count = 64, each = 1024 }");
    if (!runs || !count || !each) return {};
    return {.element_bytes = element.bytes,
            .runs = *runs,
            .count = static_cast<std::uint64_t>(*count * *each),
            .access = {.pointers = static_cast<std::uint64_t>(*count)}};
}

}  // namespace

bool names_its_kind(const Settings& settings, const Member& parameter) {
    const std::string name = parameter.name + ".kind";
    return settings.contains("args." + name) &&
           std::ranges::none_of(leaves_of(parameter), [&](const Member& leaf) { return leaf.name.starts_with(name); });
}

AccessKind access_kind_of(Form& form, const Member& parameter) {
    constexpr std::size_t tensor_map_bytes = 128;
    const Type& type = parameter.type;
    const bool is_pointer = type.kind == Type::Kind::pointer;
    if (names_its_kind(form.settings(), parameter)) {
        const std::string key = fmt("args.{}.kind", parameter.name);
        const AccessKind kind =
            form.choice(key, "what the kernel takes it for", access_names).value_or(AccessKind::texture);
        const std::size_t bytes =
            kind == AccessKind::tensor_map && !is_pointer ? tensor_map_bytes : sizeof(std::uint64_t);
        if (type.bytes != bytes)
            form.reject(key, fmt("That takes {} bytes, and the parameter has {}.", bytes, type.bytes));
        return kind;
    }
    if (type.kind == Type::Kind::texture) return AccessKind::texture;
    if (type.kind == Type::Kind::surface) return AccessKind::surface;
    if ((is_pointer ? type.element() : type).kind == Type::Kind::tensor_map) return AccessKind::tensor_map;
    return is_pointer && type.element().kind == Type::Kind::pointer ? AccessKind::pointers : AccessKind::address;
}

Buffer read_accessed_buffer(Form& form, const Member& parameter, AccessKind kind) {
    const std::string key = "args." + parameter.name;
    const Type& type = parameter.type;
    Buffer buffer = kind == AccessKind::tensor_map ? read_tensor_map(form, key, type.kind == Type::Kind::pointer)
                    : kind == AccessKind::pointers ? read_pointers(form, key, type.element().element())
                                                   : read_texture(form, key, kind == AccessKind::surface);
    buffer.name = parameter.name;
    return buffer;
}

}  // namespace spillway
