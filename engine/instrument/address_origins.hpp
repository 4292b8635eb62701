#pragma once

#include <map>

#include "engine/instrument/kernel_code.hpp"
#include "engine/launch/check_spec.hpp"

namespace spillway {

/// Follows the addresses in one function back to the kernel's arguments and the module's variables, whatever the path
/// that a thread takes.
class AddressOrigins {
public:
    /// The index of each, by its name. A function that is not the kernel has no arguments to follow.
    using Names = std::map<std::string, std::size_t, std::less<>>;

    AddressOrigins(const FunctionCode& function, const Names& arguments, const Names& variables);

    /// None for an address that the driver has given the kernel, as for its grid barrier.
    [[nodiscard]] std::optional<AddressOrigin> of(std::string_view address) const;

private:
    struct Sources {
        std::set<ArgumentWord> words;
        std::set<std::size_t> variables;
        bool is_unknown = false;  // it may be a pointer that was loaded, or passed to the function
        bool is_drivers = false;

        [[nodiscard]] bool is_offset() const { return *this == Sources{}; }
        void add(const Sources& more);
        bool operator==(const Sources&) const = default;
    };

    [[nodiscard]] Sources sources_of(std::string_view operand) const;
    /// For the `index`th register that the instruction writes.
    [[nodiscard]] Sources result_of(const Statement& instruction, std::size_t index) const;
    void propagate(const FunctionCode& function);

    const Names& arguments_;
    const Names& variables_;
    std::map<std::string_view, Sources> registers_;
};

}  // namespace spillway
