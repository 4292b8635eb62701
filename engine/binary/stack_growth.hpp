#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

/// What a cubin's stack size leaves out, read from the machine code of sm_70 and later.
namespace spillway {

struct StackGrowth {
    bool stores_locally = false;
    bool allocates = false;  // it moves the stack pointer by an amount that is in a register
    bool recurses = false;
    bool calls_other_section = false;
};

/// Of a code section, in which the functions after the first start at `callees`, in rising order.
[[nodiscard]] StackGrowth stack_growth_in(std::string_view code, const std::vector<std::uint64_t>& callees,
                                          int capability);

}  // namespace spillway
