#include "engine/experiment/variants.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway {

Result<Settings> settings_of_variant(const Experiment& experiment, const std::string& name) {
    if (!std::ranges::contains(experiment.variants, name))
        return bad_input(fmt("{} has no variant '{}'. {}", experiment.path.filename().string(), name,
                             experiment.variants.empty() ? "Add one as a [variants.NAME] table."
                                                         : fmt("It has: {}.", join(experiment.variants, "; "))));
    const std::string prefix = fmt("variants.{}.", name);
    Settings own;
    for (const auto& [key, setting] : experiment.settings)
        if (key.starts_with(prefix))
            own[key == prefix + "defines" ? "compile.defines" : key.substr(prefix.size())] = setting;
    return own;
}

std::string deciding_key(const Experiment& experiment, const std::string& variant, const std::string& key) {
    const std::string own = fmt("variants.{}.{}", variant, key);
    return experiment.settings.contains(own) && !key.starts_with("compile.") ? own : key;
}

std::string kernel_of_variant(const Experiment& experiment, const std::string& name) {
    return experiment.text_of(fmt("variants.{}.kernel", name));
}

std::vector<std::string> variants_for(const Experiment& experiment, const std::string& kernel) {
    std::vector<std::string> names;
    for (const std::string& name : experiment.variants) {
        const std::string own = replace_all(kernel_of_variant(experiment, name), " ", "");
        if (own.empty() || own == replace_all(kernel, " ", "") || before(own, "<") == kernel) names.push_back(name);
    }
    return names;
}

}  // namespace spillway
