#include "engine/experiment/naming.hpp"

#include <algorithm>
#include <cctype>

#include "engine/base/text.hpp"

namespace spillway {

bool has_word(std::string_view name, Words words) {
    std::string spaced = "_";
    for (std::size_t i = 0; i < name.size(); ++i) {
        const bool starts_word = i > 0 && std::isupper(name[i]) != 0 && std::islower(name[i - 1]) != 0;
        if (starts_word) spaced += '_';
        spaced += std::isalpha(name[i]) != 0 ? name[i] : '_';
    }
    spaced = lower_case(spaced) + "_";
    return std::ranges::any_of(words, [&](std::string_view word) { return spaced.contains(fmt("_{}_", word)); });
}

std::optional<int> small_value(std::string_view name) {
    if (has_word(name, {"bins", "nbins", "buckets"})) return 256;
    if (has_word(name, {"iters", "iterations", "niter", "iter", "steps", "nsteps", "repeats", "reps", "rounds"}))
        return 16;
    if (has_word(name, {"radius", "ksize", "kernel", "mask", "filter", "window"})) return 3;
    if (has_word(name, {"offset", "shift", "start", "begin", "pad", "padding"})) return 0;
    if (has_word(name, {"seed", "inc", "incx", "incy", "step", "flag", "mode"})) return 1;
    return std::nullopt;
}

bool is_multiplier(std::string_view name) {
    return has_word(name, {"batch", "batches", "channels", "heads"});
}

bool is_row_stride(std::string_view name) {
    return has_word(name, {"stride", "pitch", "ld", "lda", "ldb", "ldc", "ldd"});
}

bool sounds_like_a_size(std::string_view name) {
    return has_word(name,
                    {"n",     "m",     "k",      "size",  "len",  "length", "count", "num",   "numel",   "elements",
                     "total", "width", "height", "depth", "rows", "cols",   "nrows", "ncols", "columns", "w",
                     "h",     "d",     "c",      "nx",    "ny",   "nz",     "dim",   "dims"});
}

bool belongs_to_axis(std::string_view name, int axis) {
    if (axis == 0) return has_word(name, {"width", "w", "cols", "ncols", "columns", "nx", "x", "n"});
    return axis == 1 ? has_word(name, {"height", "h", "rows", "nrows", "ny", "y", "m"})
                     : has_word(name, {"depth", "d", "nz", "z", "batch"});
}

bool sounds_like_an_output(std::string_view name) {
    return has_word(name, {"out", "output", "odata", "result", "results", "dst", "dest", "hist", "histo", "histogram",
                           "bins", "sum", "sums", "total", "count", "counts", "counter", "partial", "c"});
}

}  // namespace spillway
