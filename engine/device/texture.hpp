#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace spillway {

/// The elements of a CUDA array or of a texture's memory. Formats and flags are the driver API's numbers.
struct ArrayShape {
    std::uint64_t width = 0;
    std::uint64_t height = 0;  // 0 in one dimension
    std::uint64_t depth = 0;   // 0 in one or two
    unsigned format = 0;       // a CUarray_format
    unsigned channels = 1;
    unsigned flags = 0;

    /// Of a texel, or of a compressed block of 4 by 4. 0 for a video format.
    [[nodiscard]] std::uint64_t element_bytes() const;
    [[nodiscard]] std::uint64_t row_bytes() const;
    [[nodiscard]] std::uint64_t rows() const;
    /// With no padding between rows.
    [[nodiscard]] std::uint64_t bytes() const;
    bool operator==(const ArrayShape&) const = default;
};

enum class TextureStorage { linear, pitched, array };

/// A texture or surface object, apart from where its elements are.
struct Texture {
    bool is_surface = false;
    TextureStorage storage = TextureStorage::linear;
    ArrayShape shape;
    std::uint64_t pitch_bytes = 0;
    // As in CUDA_TEXTURE_DESC:
    std::array<unsigned, 3> address_modes{};
    unsigned filter_mode = 0;
    unsigned flags = 0;
    std::array<std::uint32_t, 4> border_bits{};
    bool operator==(const Texture&) const = default;
};

/// A tiled tensor map over a dense tensor. Sizes are in elements, the innermost first.
struct TensorMap {
    std::vector<std::uint64_t> dims;
    std::vector<std::uint32_t> box;
    int swizzle_bytes = 0;
    bool is_in_memory = false;  // the kernel takes a pointer to it

    bool operator==(const TensorMap&) const = default;
};

}  // namespace spillway
