#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "engine/experiment/expression.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {

/// How a kernel's index moves along one axis of the grid.
struct Stride {
    double step = 0;    // from one block to the next
    std::string bound;  // what the kernel compares the index with: "n - 1"; empty if nothing
};

/// Learns how a kernel uses its indices by working out the declarations in its body with trial values.
class Indexing {
public:
    /// `scope` has the constants and the parameters' values, and must outlive this.
    Indexing(std::string_view body, const Scope& scope);
    Indexing(const Indexing&) = delete;
    Indexing& operator=(const Indexing&) = delete;

    [[nodiscard]] Tokens tokens() const { return tokens_; }
    [[nodiscard]] bool mentions(std::string_view word) const;
    [[nodiscard]] bool is_multiplied(std::string_view word) const;
    [[nodiscard]] bool is_bound(std::string_view word) const;
    /// Whether each thread runs a loop all the way up to `word`, as in a matrix product.
    [[nodiscard]] bool loops_over(std::string_view word) const;

    /// Steps of `limit` or more are offsets of rows, not positions along the axis.
    [[nodiscard]] std::optional<Stride> stride(int axis, const std::array<int, 3>& block, double limit) const;

private:
    using Values = std::map<std::string, double>;
    [[nodiscard]] Values trace(int axis, int block_index, const std::array<int, 3>& block) const;
    [[nodiscard]] std::string expression_at(std::size_t start) const;
    [[nodiscard]] std::string bound_of(const std::string& name) const;

    const Scope& scope_;
    std::string text_;
    std::vector<Token> tokens_;
    std::vector<std::pair<std::string, std::string>> assignments_;  // the first to each name, in order
};

}  // namespace spillway
