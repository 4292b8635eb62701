#include "engine/project/binary_sizing.hpp"

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/triton.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

void add_occupancy(SizedKernel& sized, const CubinUsage& usage, const Arch& arch, std::optional<int> block,
                   std::optional<int> launch_shared_bytes) {
    constexpr int usual_block = 256;  // which fits with any number of registers
    const int threads = usage.required_threads.value_or(block.value_or(usage.max_threads.value_or(usual_block)));
    sized.block_is_guessed = !usage.required_threads && !block;
    if (usage.max_threads && threads > *usage.max_threads) {
        sized.why_no_occupancy = fmt("Its launch bounds allow {} threads per block.", *usage.max_threads);
        return;
    }
    sized.demand = {threads, usage.registers,
                    usage.shared_bytes - usage.reserved_shared_bytes + launch_shared_bytes.value_or(0), usage.barriers};
    sized.footprint.block = threads;
    sized.footprint.launch_is_guessed = sized.block_is_guessed || !launch_shared_bytes;
    if (!usage.is_relocatable) sized.occupancy = occupancy_of(arch.capability, *sized.demand);
    if (sized.occupancy)
        sized.footprint.occupancy = sized.occupancy->fraction;
    else
        sized.why_no_occupancy = usage.is_relocatable ? "It is relocatable code. Open the file that it is linked into."
                                                      : fmt("The occupancy calculator does not know {}.", arch.name());
}

}  // namespace

bool covers(const Arch& wanted, const Arch& own) {
    // cuobjdump leaves the f out of the names of the cubins that it unpacks.
    return wanted.capability == own.capability && (wanted.suffix != "a" || own.suffix == "a");
}

Sizing size_binary(const fs::path& file, const Binary& binary, const BinaryArch& code, std::optional<int> block) {
    Sizing sizing{.file = file, .options = {.arch = code.arch}, .succeeded = true, .is_binary = true, .binary = {file}};
    const auto launch_shared_bytes = code.kernels.size() == 1 ? triton_shared_bytes(file) : std::nullopt;
    if (launch_shared_bytes) sizing.variant = describe_triton_entry(file);
    sizing.kernels.resize(code.kernels.size());
    parallel_for_many(code.kernels.size(), [&](std::size_t i) {
        const auto& [name, cubin, usage] = code.kernels[i];
        const auto& [symbol, signature] = binary.names.at(name);
        sizing.kernels[i] = {
            .footprint = {.name = without_parameters(signature),
                          .signature = signature,
                          .registers = usage.registers,
                          .local_bytes = usage.is_relocatable || usage.hides_frames ? std::nullopt : usage.stack_bytes,
                          .spill_instructions = usage.spill_instructions},
            .symbol = symbol,
            .resources = {.registers = usage.registers,
                          .frame = {usage.stack_bytes.value_or(0), std::nullopt, std::nullopt},
                          .shared_bytes = usage.shared_bytes,
                          .constant_bytes = usage.constant_bytes,
                          .barriers = usage.barriers,
                          .unbounded_stack = !usage.stack_bytes || usage.hides_frames,
                          .is_lower_bound = usage.is_relocatable},
            .stack = {.bytes = usage.stack_bytes},
            .code_hash = usage.code_hash,
            .slow_paths =
                usage.slow_paths.transform([&](const auto& counts) { return for_signature(counts, signature); }),
            .cubin = cubin,
            .reserved_shared_bytes = usage.reserved_shared_bytes};
        add_occupancy(sizing.kernels[i], usage, code.arch, block, launch_shared_bytes);
    });
    return sizing;
}

}  // namespace spillway
