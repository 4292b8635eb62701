#pragma once

#include <expected>
#include <string>
#include <utility>

namespace spillway {

enum class ErrorKind {
    bad_input,  // the user can fix it
    missing,    // a tool, a library or a GPU is not there
    failed,     // the work was tried and did not succeed
    timed_out,
    cancelled,
    address_taken,  // in this process; a new one may have it free
};

/// An expected failure. The message names the cause and, where there is one, the remedy.
struct Error {
    ErrorKind kind = ErrorKind::failed;
    std::string message;
};

template <class T = void>
using Result = std::expected<T, Error>;

[[nodiscard]] inline std::unexpected<Error> fail(ErrorKind kind, std::string message) {
    return std::unexpected(Error{kind, std::move(message)});
}

[[nodiscard]] inline std::unexpected<Error> bad_input(std::string message) {
    return fail(ErrorKind::bad_input, std::move(message));
}

[[nodiscard]] inline std::unexpected<Error> cancelled() {
    return fail(ErrorKind::cancelled, "Cancelled.");
}

}  // namespace spillway

/// Returns the error of a `Result` from the enclosing function.
#define SPILLWAY_TRY(expression) \
    if (auto&& spillway_tried = (expression); !spillway_tried) return std::unexpected(spillway_tried.error())

/// Declares `name` as the value of a `Result`, or returns its error.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is a declarator
#define SPILLWAY_LET(name, expression)                                 \
    auto name##_result = (expression);                                 \
    if (!name##_result) return std::unexpected(name##_result.error()); \
    auto& name = *name##_result
// NOLINTEND(bugprone-macro-parentheses)
