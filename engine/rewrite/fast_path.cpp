#include <cmath>

#include "engine/base/text.hpp"
#include "engine/rewrite/code_paths.hpp"
#include "engine/rewrite/rewrite.hpp"
#include "engine/rewrite/wrapper.hpp"

namespace spillway {

namespace {

/// 0.0 == -0.0, so a test cannot tell that a float is zero.
bool can_be_tested(const ObservedScalar& scalar) {
    return scalar.scalar != Scalar::f16 && scalar.scalar != Scalar::bf16 &&
           std::ranges::all_of(scalar.values, [&](long double value) {
               return is_floating(scalar.scalar) ? std::isnormal(static_cast<float>(value))
                                                 : value > lowest(Scalar::i64);
           });
}

bool fits_32_bits(const ObservedScalar& scalar) {
    return (scalar.scalar == Scalar::i64 || scalar.scalar == Scalar::u64) &&
           std::ranges::all_of(scalar.values,
                               [](long double value) { return value >= 0 && value <= highest(Scalar::i32); });
}

std::string values_of(const ObservedScalar& scalar) {
    std::vector<std::string> texts;
    for (const long double value : scalar.values)
        if (std::string text = is_floating(scalar.scalar) ? fmt("{:.6g}", value) : fmt("{:.0f}", value);
            !std::ranges::contains(texts, text))
            texts.push_back(std::move(text));
    return join(texts, " or ");
}

}  // namespace

Rewrites fast_path_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed) {
    Rewrites found;
    if (!can_wrap(kernel)) return found;
    const std::vector parameters = parameters_of(kernel.definition);
    const auto add = [&](RewriteKind kind, std::string label, std::string reason, auto set) {
        found.push_back({kind,
                         kernel.location_of(kernel.name()),
                         std::move(reason),
                         "",
                         {{std::move(label), [set](PatchDraft& draft) { set(draft.fast_path); }}}});
    };
    constexpr std::size_t most_scalars = 24;
    for (std::size_t i = 0; i < observed.scalars.size() && found.size() < most_scalars; ++i) {
        const ObservedScalar& scalar = observed.scalars[i];
        const std::string_view last_name = std::string_view(scalar.name).substr(scalar.name.rfind('.') + 1);
        if (scalar.parameter >= parameters.size() ||
            !(kernel.own_words.contains(last_name) || kernel.callee_words.contains(last_name)))
            continue;
        if (scalar.is_steady && can_be_tested(scalar))
            add(RewriteKind::constant_argument, fmt("{} = {}", scalar.name, values_of(scalar)),
                "With a constant, the compiler can unroll loops, drop branches and simplify divisions.",
                [i](FastPath& path) { path.constants.push_back(i); });
        else if (fits_32_bits(scalar) && last_name == scalar.name)
            add(RewriteKind::narrow_index, fmt("32-bit {}", scalar.name),
                "Arithmetic on 64 bits takes several instructions and twice the registers.",
                [i](FastPath& path) { path.narrowed.push_back(i); });
    }
    if (observed.has_steady_block && kernel.uses({"blockDim", "threadIdx"}))
        add(RewriteKind::constant_block, "constant block",
            "The compiler knows blockDim and the range of threadIdx, so it can unroll loops over a block.",
            [](FastPath& path) { path.has_constant_block = true; });
    if (observed.has_steady_grid && kernel.uses({"gridDim", "blockIdx"}))
        add(RewriteKind::constant_grid, "constant grid",
            "The compiler knows gridDim and the range of blockIdx, so it can drop bounds tests and use 32-bit indices.",
            [](FastPath& path) { path.has_constant_grid = true; });
    if (std::ranges::any_of(parameters, [](SyntaxNode parameter) { return !pointer_type_of(parameter).empty(); }))
        add(RewriteKind::alignment, "aligned pointers",
            "Neighbouring loads and stores can become one vector access of up to 16 bytes.",
            [](FastPath& path) { path.has_aligned_pointers = true; });
    return found;
}

}  // namespace spillway
