#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/source/scalar.hpp"

namespace spillway {

struct Member;

/// A type as the compiler laid it out, with typedefs seen through.
struct Type {
    enum class Kind { opaque, scalar, pointer, array, record, texture, surface, tensor_map };
    Kind kind = Kind::opaque;  // opaque: void, a function, a union, a bit field
    std::string name;          // as in the source: "const float*"
    std::size_t bytes = 0;
    Scalar scalar = Scalar::u8;
    bool is_const = false;
    std::vector<Member> members;  // of a record; for a pointer or an array, the one thing that it holds

    [[nodiscard]] const Type& element() const;
};

struct Member {
    std::string name;
    std::size_t offset = 0;
    Type type;
};

inline const Type& Type::element() const {
    return members.front().type;
}

struct Signature {
    std::string kernel;  // as `readable_signature` gives it
    std::vector<Member> parameters;
};

/// A `__constant__` or `__device__` variable.
struct Variable {
    std::string name;
    std::string symbol;
    Type type;
    bool is_constant = false;
    bool has_initializer = false;
};

/// Everything that a launch can give to the kernels of one file.
struct Interface {
    std::vector<Signature> kernels;
    std::vector<Variable> variables;
};

/// Neighbouring numbers of one kind inside a larger type.
struct Run {
    std::size_t offset = 0;
    Scalar scalar = Scalar::u8;
    std::size_t count = 1;
    bool operator==(const Run&) const = default;
};

/// The numbers that make up a type: `float4` is one run of four. None if it holds anything but numbers.
[[nodiscard]] std::optional<std::vector<Run>> runs_of(const Type& type);

/// A parameter taken apart into scalars, pointers and arrays, named by path: "p", "p.size.x".
[[nodiscard]] std::vector<Member> leaves_of(const Member& parameter);

}  // namespace spillway
