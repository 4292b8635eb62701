#pragma once

#include "engine/project/footprint.hpp"
#include "engine/project/pairing.hpp"

/// Which kernel of one build is which of another.
namespace spillway {

/// The signature without what changes by itself: the numbers of lambdas, and the architectures in CUB's and Thrust's
/// namespaces.
[[nodiscard]] std::string stable_signature(std::string_view signature);

/// "scale" for "ns::scale<float>(float*)".
[[nodiscard]] std::string defined_name(const std::string& signature);

/// The figures that tell equal copies of a kernel from others. A binary can hold one several times.
[[nodiscard]] std::string figures_key(const Footprint& footprint);

/// Pairs the kernels that are surely the same, among those for which `place_of` gives the same text. An item has a
/// `footprint()` and its `stable` signature.
template <class Old, class New>
void pair_same_kernels(Pairing<Old, New>& pairing, const auto& place_of) {
    using Ties = Pairing<Old, New>::Ties;
    const auto has_hash = [](const auto* each) { return !each->footprint().lambda_hash.empty(); };
    const bool knows_lambdas =
        std::ranges::any_of(pairing.gone, has_hash) && std::ranges::any_of(pairing.added, has_hash);
    const auto plain = [&](const auto& each) { return place_of(each) + " " + each.stable; };
    const auto exact = [&](const auto& each) {
        return (knows_lambdas ? each.footprint().lambda_hash : "") + plain(each);
    };
    // Kernels of one name keep their order in a build. Pairing them by figures first would hide a swap.
    pairing.pair_by(exact, Ties::if_as_many);
    pairing.pair_by([&](const auto& each) { return figures_key(each.footprint()) + exact(each); }, Ties::in_order);
    pairing.pair_by(exact, Ties::if_as_many);
    pairing.pair_by(plain, Ties::if_as_many);
    // Copies differ only in their figures. Lambdas are other code, and their order does not tell which is new.
    pairing.pair_by(
        [&](const auto& each) {
            return each.stable.contains("{lambda") ? std::to_string(reinterpret_cast<std::uintptr_t>(&each))
                                                   : plain(each);
        },
        Ties::in_order);
}

}  // namespace spillway
