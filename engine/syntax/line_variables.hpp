#pragma once

#include <map>
#include <span>

#include "engine/syntax/kernel_syntax.hpp"

namespace spillway {

/// An element of a local array whose index is not a constant.
struct IndexedElement {
    SyntaxNode array;  // its declared name
    std::string index;
};

/// Tells which of a kernel's variables the code of a line works on. Each `origin` is the line, and then the calls that
/// it was inlined at. A variable is given by the name in its declaration.
class LineVariables {
public:
    explicit LineVariables(const KernelSyntax& kernel);

    /// The local variable that gets the line's result. Null if there is none, as for a store to global memory, and for
    /// a loop's head, whose line the compiler gives to all that it moves out of the loop. With `is_load`, it is also
    /// null if the line goes on to calculate with what it loads.
    [[nodiscard]] SyntaxNode assigned_at(std::span<const Location> origin, bool is_load) const;

    /// The one array in shared memory that the line indexes; null if there are none or several.
    [[nodiscard]] SyntaxNode shared_array_at(std::span<const Location> origin) const;

    /// How many registers can hold it, if it is a number or a pointer, or an array of numbers.
    [[nodiscard]] std::optional<std::int64_t> most_registers_of(SyntaxNode variable) const;

    [[nodiscard]] std::vector<IndexedElement> indexed_at(std::span<const Location> origin) const;

    /// None unless its sizes are constants and its elements are plain numbers.
    [[nodiscard]] std::optional<std::int64_t> bytes_of(SyntaxNode array) const;

private:
    using Line = std::pair<std::string, int>;

    /// Follows a reference or a pointer parameter to the caller's variable. `calls` starts with the use's own call.
    [[nodiscard]] SyntaxNode variable_of(SyntaxNode expression, std::span<const Location> calls,
                                         bool is_shared = false) const;
    /// The object whose member function the code is in.
    [[nodiscard]] SyntaxNode object_of(std::span<const Location> calls) const;
    /// The array or struct that a line such as `mma_sync(c[i], ...);` or `sum.add(x);` works on.
    [[nodiscard]] SyntaxNode passed_first_at(std::span<const Location> origin) const;
    [[nodiscard]] std::vector<SyntaxNode> nodes_at(const Location& location, Syntax kind) const;

    const KernelSyntax& kernel_;
    std::multimap<Line, SyntaxNode> nodes_;
};

}  // namespace spillway
