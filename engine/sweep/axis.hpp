#pragma once

#include <functional>
#include <span>
#include <variant>

#include "engine/job/configuration.hpp"

namespace spillway {

using AxisValue = std::variant<Cap, Dim3, std::string, KernelEdit>;

/// One dimension of a sweep.
struct Axis {
    std::string name;
    std::vector<AxisValue> values;
    std::function<void(Configuration&, const AxisValue&)> apply;
};

[[nodiscard]] Axis cap_axis(const std::vector<Cap>& caps);
[[nodiscard]] Axis block_axis(const std::vector<Dim3>& blocks);
[[nodiscard]] Axis variant_axis(const std::vector<std::string>& variants);
[[nodiscard]] Axis define_axis(const std::string& name, const std::vector<std::string>& values);
/// The source as written comes first.
[[nodiscard]] Axis edit_axis(std::vector<KernelEdit> edits);
/// `name` is one of `setting_axes`.
[[nodiscard]] Axis setting_axis(const std::string& name, const std::vector<std::string>& values);

/// How many configurations `cross` would give.
[[nodiscard]] double size_of(std::span<const Axis> axes);

/// `base` with every combination of the axes' values, the last changing fastest. An axis with no values is passed over.
[[nodiscard]] std::vector<Configuration> cross(const Configuration& base, std::span<const Axis> axes);

}  // namespace spillway
