#pragma once

#include <optional>

#include "engine/instrument/counts.hpp"
#include "engine/listing/listing.hpp"
#include "engine/ptx/statements.hpp"

namespace spillway {

enum class StateSpace { global, shared, generic };

/// A thread's part in a load or a store.
struct Access {
    StateSpace space = StateSpace::generic;
    int address = 0;  // which of the statement's addresses
    int bytes = 0;
    bool loads = false;
    bool stores = false;
    int lanes = 32;           // how many of a warp's lanes give an address of their own
    std::string source_size;  // of a cp.async: a register with the bytes to read, or a predicate that says to read none
};

/// What one thread does in running an instruction once.
struct Operation {
    bool is_understood = true;
    FloatWork arithmetic;
    std::string matrix_shape;  // "mma.m16n8k16.f16"
    std::uint64_t integer_operations = 0;
    std::optional<Access> access;  // none for local memory, constants and parameters
};

[[nodiscard]] Operation operation_of(const Statement& instruction);

/// Whether the next instruction may be reached by other threads than this one was.
[[nodiscard]] bool changes_flow(const Statement& instruction);

}  // namespace spillway
