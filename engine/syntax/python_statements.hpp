#pragma once

#include <optional>
#include <string>

#include "engine/syntax/python_strings.hpp"

namespace spillway {

/// What can be told of a script's names and calls without running it. Each text that it gives is a part of `code()`.
class PythonStatements {
public:
    explicit PythonStatements(std::string_view script);
    PythonStatements(const PythonStatements&) = delete;
    PythonStatements& operator=(const PythonStatements&) = delete;

    /// The script with one statement on each line, no comments, and a quote in place of each character of a string.
    [[nodiscard]] const std::string& code() const { return code_; }
    [[nodiscard]] std::size_t offset_of(std::string_view part) const { return part.data() - code_.data(); }
    [[nodiscard]] std::vector<PythonString> strings_in(std::string_view part) const;
    [[nodiscard]] std::string_view statement_at(std::size_t offset) const;

    /// For a name that is given a value in one plain assignment and nowhere else, that value. Otherwise the expression.
    [[nodiscard]] std::string_view value_of(std::string_view expression) const;

    /// What stands between the commas of the bracket that opens at this offset.
    [[nodiscard]] std::vector<std::string_view> items_at(std::size_t bracket) const;

private:
    std::string code_;
    std::vector<PythonString> strings_;
};

}  // namespace spillway
