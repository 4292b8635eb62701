#pragma once

#include <unordered_map>

#include "engine/instrument/kernel_code.hpp"

namespace spillway {

/// Among which threads a value is sure to be the same.
enum class Sameness { in_launch, in_warp, nowhere };

/// What the instructions that write each register of a function say of it, whatever order they run in.
class Values {
public:
    Values(const FunctionCode& function, bool is_kernel);

    [[nodiscard]] Sameness sameness(std::string_view operand) const;
    /// Null unless exactly one instruction writes the register.
    [[nodiscard]] const Statement* writer(std::string_view name) const;

private:
    struct Value {
        const Statement* writer = nullptr;
        Sameness sameness = Sameness::in_launch;
    };

    [[nodiscard]] Sameness sameness_of_result(const Statement& statement, bool is_kernel) const;

    std::unordered_map<std::string_view, Value> values_;
};

[[nodiscard]] std::vector<std::string_view> registers_written_by(const Statement& statement);

}  // namespace spillway
