#include "engine/project/identity.hpp"

#include "engine/base/text.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {

std::string stable_signature(std::string_view signature) {
    if (!signature.contains('#') && !signature.contains("_SM") && !signature.contains("$_"))
        return std::string(signature);
    std::string stable;
    while (!signature.empty()) {
        const auto word =
            signature.substr(0, std::ranges::find_if_not(signature, is_identifier_char) - signature.begin());
        const bool is_number_of_lambda = !word.empty() && (stable.ends_with('#') || stable.ends_with('$'));
        const bool is_tagged = (word.starts_with("CUB_") || word.starts_with("THRUST_") || word.starts_with("_V_")) &&
                               word.contains("_SM");
        if (word.empty()) stable += signature.front();
        if (!is_number_of_lambda) stable += is_tagged ? "_" : word;
        signature.remove_prefix(std::max<std::size_t>(word.size(), 1));
    }
    return stable;
}

std::string defined_name(const std::string& signature) {
    return unqualified_name(without_parameters(signature));
}

std::string figures_key(const Footprint& footprint) {
    return fmt("{} {} {} ", footprint.registers, footprint.local_bytes.value_or(-1),
               footprint.spill_amount().value_or(-1));
}

}  // namespace spillway
