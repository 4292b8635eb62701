#include "engine/experiment/npy.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_dimensions = 64;  // as in NumPy
constexpr std::size_t max_header_bytes = 1U << 20U;
constexpr auto type_codes = make_names<Scalar>({{Scalar::boolean, "b1"},
                                                {Scalar::i8, "i1"},
                                                {Scalar::u8, "u1"},
                                                {Scalar::i16, "i2"},
                                                {Scalar::u16, "u2"},
                                                {Scalar::i32, "i4"},
                                                {Scalar::u32, "u4"},
                                                {Scalar::i64, "i8"},
                                                {Scalar::u64, "u8"},
                                                {Scalar::f16, "f2"},
                                                {Scalar::f32, "f4"},
                                                {Scalar::f64, "f8"},
                                                {Scalar::f32, "c8"},
                                                {Scalar::f64, "c16"}});

std::string_view header_value(std::string_view header, std::string_view key) {
    return trim(after(after(header, key), ":"));
}

std::unexpected<Error> not_npy(std::string_view file) {
    if (file.starts_with("PK"))
        return bad_input(
            "This is a .npz archive, or another zip file such as PyTorch saves. Save the one array with numpy.save.");
    if (file.starts_with("\x1F\x8B")) return bad_input("This file is compressed with gzip. Unpack it.");
    if (file.starts_with('\x80')) return bad_input("This is a pickle. Save the array with numpy.save.");
    if (file.starts_with("version https://git-lfs"))
        return bad_input("This only points at a file in Git LFS. Run git lfs pull.");
    if (file.substr(0, 12).contains("NUMPY"))
        return bad_input("This .npy file has been cut short, or changed as if it were text. Save or copy it again.");
    return bad_input("This is not a .npy file. Save the array with numpy.save, not with tofile or savetxt.");
}

std::unexpected<Error> damaged_header() {
    return bad_input("The header of this .npy file is damaged or cut short. Save or copy it again.");
}

Result<std::vector<std::size_t>> read_launch_config(std::string_view header) {
    const auto tuple = header_value(header, "'shape'");
    if (!tuple.starts_with('(') || !tuple.contains(')')) return damaged_header();
    std::vector<std::size_t> shape;
    for (const auto extent : split(before(tuple.substr(1), ")"), ',')) {
        if (trim(extent).empty()) continue;
        const auto size = to_integer<std::size_t>(before(trim(extent), "L"));
        if (!size) return damaged_header();
        shape.push_back(*size);
    }
    if (shape.size() <= max_dimensions) return shape;
    return bad_input(fmt("The array has more than the limit of {} dimensions.", max_dimensions));
}

std::string to_row_major(std::string_view data, const std::vector<std::size_t>& shape, std::size_t item_bytes) {
    std::string rows;
    rows.reserve(data.size());
    std::vector<std::size_t> index(shape.size());
    while (rows.size() < data.size()) {
        std::size_t from = 0;
        for (std::size_t axis = shape.size(); axis-- > 0;) from = (from * shape[axis]) + index[axis];
        rows += data.substr(from * item_bytes, item_bytes);
        for (std::size_t axis = shape.size(); axis-- > 0;) {
            if (++index[axis] < shape[axis]) break;
            index[axis] = 0;
        }
    }
    return rows;
}

}  // namespace

Result<NpyArray> parse_npy(std::string_view file) {
    if (!file.starts_with(magic) || file.size() < 12) return not_npy(file);
    if (file[6] < 1 || file[6] > 3)
        return bad_input(fmt("This is version {} of the .npy format, and Spillway reads versions 1 to 3.",
                             static_cast<int>(static_cast<unsigned char>(file[6]))));
    const bool is_first_version = file[6] == 1;
    const auto header_bytes = static_cast<std::size_t>(load(is_first_version ? Scalar::u16 : Scalar::u32, &file[8]));
    file.remove_prefix(is_first_version ? 10 : 12);
    if (header_bytes > std::min(file.size(), max_header_bytes)) return damaged_header();
    const std::string header = replace_all(file.substr(0, header_bytes), "\"", "'");
    const auto data = file.substr(header_bytes);

    const auto type = before(header_value(header, "descr"), ",");
    if (type.empty()) return damaged_header();
    if (type.starts_with('['))
        return bad_input("The array has named fields. Save one field, or its bytes: array.view(numpy.uint8).");
    const auto code = type.size() > 3 ? before(type.substr(2), "'") : "";
    const auto scalar = type_codes.parse(code);
    if (!scalar)
        return bad_input(
            fmt("The array's type, {}, is not a plain number. Convert it with astype.", type.substr(0, 40)));
    const std::size_t item_bytes = size_of(*scalar) * (code.starts_with('c') ? 2 : 1);

    SPILLWAY_LET(shape, read_launch_config(header));
    auto wanted = static_cast<double>(item_bytes);
    for (const std::size_t extent : shape) wanted *= static_cast<double>(extent);
    if (wanted < static_cast<double>(data.size()) && data.substr(static_cast<std::size_t>(wanted)).starts_with(magic))
        return bad_input("The file holds several arrays, one after another. Save each to a file of its own.");
    if (wanted != static_cast<double>(data.size()))
        return bad_input(fmt("The array's shape calls for {:.0f} bytes, but the file has {}. Save or copy it again.",
                             wanted, data.size()));

    const bool by_columns = header_value(header, "fortran_order").starts_with("True");
    NpyArray array{*scalar, by_columns ? to_row_major(data, shape, item_bytes) : std::string(data)};
    if (type[1] == '>')
        for (std::size_t at = 0; at < array.bytes.size(); at += size_of(*scalar))
            std::reverse(array.bytes.data() + at, array.bytes.data() + at + size_of(*scalar));
    return array;
}

Result<std::string> convert_numbers(const NpyArray& array, Scalar scalar) {
    if (array.scalar == scalar) return array.bytes;
    const std::size_t count = array.bytes.size() / size_of(array.scalar);
    const long double least = lowest(scalar);
    const long double most = highest(scalar);
    std::string bytes(count * size_of(scalar), '\0');
    for (std::size_t i = 0; i < count; ++i) {
        const long double value = load(array.scalar, &array.bytes[i * size_of(array.scalar)]);
        const bool in_range = value >= least && value <= most;
        if (is_floating(scalar) ? !in_range && std::isfinite(value) : !in_range || value != std::trunc(value))
            return bad_input(fmt("Number {} of the array is {}, which the kernel's type, {}, cannot hold.", i,
                                 static_cast<double>(value), scalar_names[scalar]));
        store(scalar, value, &bytes[i * size_of(scalar)]);
    }
    return bytes;
}

std::string to_npy(const NpyArray& array, std::size_t columns) {
    if (array.scalar == Scalar::bf16)
        return to_npy({Scalar::f32, convert_numbers(array, Scalar::f32).value()}, columns);
    const std::size_t rows = array.bytes.size() / size_of(array.scalar) / columns;
    std::string header =
        fmt("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({},{}), }}", size_of(array.scalar) == 1 ? '|' : '<',
            type_codes[array.scalar], rows, columns == 1 ? "" : fmt(" {}", columns));
    header.append(63 - ((header.size() + 10) % 64), ' ').append("\n");
    std::string length(2, '\0');
    store(Scalar::u16, header.size(), length.data());
    return std::string(magic) + '\x01' + '\0' + length + header + array.bytes;
}

}  // namespace spillway
