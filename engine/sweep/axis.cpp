#include "engine/sweep/axis.hpp"

#include <algorithm>

namespace spillway {
namespace {

template <class Value>
Axis make_axis(std::string name, const std::vector<Value>& values, const auto& apply) {
    return {
        std::move(name), {values.begin(), values.end()}, [apply](Configuration& configuration, const AxisValue& value) {
            apply(configuration, std::get<Value>(value));
        }};
}

}  // namespace

Axis cap_axis(const std::vector<Cap>& caps) {
    return make_axis("cap", caps, [](Configuration& to, Cap cap) { to.cap = cap; });
}

Axis block_axis(const std::vector<Dim3>& blocks) {
    return make_axis("block", blocks, [](Configuration& to, const Dim3& block) { to.block = block; });
}

Axis variant_axis(const std::vector<std::string>& variants) {
    return make_axis("variant", variants, [](Configuration& to, const std::string& name) { to.variant = name; });
}

Axis define_axis(const std::string& name, const std::vector<std::string>& values) {
    return make_axis(name, values,
                     [name](Configuration& to, const std::string& value) { to.defines.push_back({name, value}); });
}

Axis edit_axis(std::vector<KernelEdit> edits) {
    edits.insert(edits.begin(), KernelEdit{});
    return make_axis("edit", edits, [](Configuration& to, const KernelEdit& edit) { to.edit = edit; });
}

Axis setting_axis(const std::string& name, const std::vector<std::string>& values) {
    return make_axis(name, values,
                     [name](Configuration& to, const std::string& value) { to.choices.push_back({name, value}); });
}

double size_of(std::span<const Axis> axes) {
    double size = 1;
    for (const Axis& axis : axes) size *= static_cast<double>(std::max<std::size_t>(axis.values.size(), 1));
    return size;
}

std::vector<Configuration> cross(const Configuration& base, std::span<const Axis> axes) {
    std::vector<Configuration> all{base};
    for (const Axis& axis : axes) {
        if (axis.values.empty()) continue;
        std::vector<Configuration> longer;
        for (const Configuration& configuration : all)
            for (const AxisValue& value : axis.values) axis.apply(longer.emplace_back(configuration), value);
        all = std::move(longer);
    }
    return all;
}

}  // namespace spillway
