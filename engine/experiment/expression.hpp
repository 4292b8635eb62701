#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/result.hpp"

namespace spillway {

enum class Arithmetic {
    as_in_c,  // `/` between whole numbers drops the remainder, unless there is a decimal point or a rounding function
    real,
};

using Lookup = std::function<Result<double>(const std::string& name)>;

/// Has + - * / % ^ << >>, comparisons, && || !, ?:, and functions such as min, max, ceil, floor, ceil_div, sqrt and
/// log2.
[[nodiscard]] Result<double> evaluate(std::string_view expression, const Lookup& lookup, Arithmetic arithmetic);

/// A name whose value changes from one evaluation of a `Formula` to the next.
struct FormulaVariable {
    std::string name;
    double* value = nullptr;
};

/// An expression that is compiled once, to be evaluated millions of times.
struct Formula {
    std::function<double()> evaluate;
    std::vector<std::size_t> variables;  // those that it reads
};

/// The number that stands for a value which is none, such as "float", so that `==` can compare it.
[[nodiscard]] double number_for_word(std::string_view word);

/// Names that stand for expressions, which may use one another in any order.
class Scope {
public:
    /// Replaces any earlier meaning.
    void define(const std::string& name, std::string expression);
    [[nodiscard]] bool has(const std::string& name) const { return expressions_.contains(name); }
    [[nodiscard]] Result<double> evaluate(std::string_view expression,
                                          Arithmetic arithmetic = Arithmetic::as_in_c) const;
    /// Rounds down. A literal, or a name for one, is exact at any size. Other expressions are worked out in doubles,
    /// and refused where those cannot hold their whole numbers.
    [[nodiscard]] Result<long double> evaluate_whole(std::string_view expression) const;

    /// The variables come before the scope's own names, also within those.
    [[nodiscard]] Result<Formula> compile(std::string_view expression,
                                          std::span<const FormulaVariable> variables) const;

private:
    struct Evaluation;
    std::map<std::string, std::string> expressions_;
};

}  // namespace spillway
