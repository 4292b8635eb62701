#include "engine/launch/support_module.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "engine/base/hash.hpp"

namespace spillway {
namespace {

Numbers numbers_of(const Buffer& buffer, const Run& run) {
    return {buffer.count,
            buffer.element_bytes,
            run.offset,
            run.count,
            static_cast<int>(size_of(run.scalar)),
            static_cast<int>(run.scalar)};
}

}  // namespace

Result<SupportModule> SupportModule::create(const Gpu& gpu, const std::string& support_cubin) {
    SupportModule made;
    SPILLWAY_LET(module, Module::load(support_cubin));
    for (const auto& [kernel, name] : {std::pair{&made.hold_, "hold"},
                                       {&made.nothing_, "nothing"},
                                       {&made.evict_, "evict"},
                                       {&made.compare_, "compare"},
                                       {&made.checksum_, "checksum"},
                                       {&made.clear_where_, "clear_where"},
                                       {&made.survey_, "survey"},
                                       {&made.rewrite_, "rewrite"},
                                       {&made.move_pointers_, "move_pointers"},
                                       {&made.fill_shared_, "fill_shared"},
                                       {&made.fill_local_, "fill_local"}}) {
        SPILLWAY_LET(function, module.function(name));
        *kernel = function;
    }
    made.module_ = std::move(module);
    made.max_shared_bytes_ = gpu.max_shared_bytes;
    driver().cuFuncSetAttribute(made.fill_shared_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                gpu.max_shared_bytes);
    made.whole_gpu_ = {.grid = {4 * static_cast<std::uint32_t>(gpu.multiprocessors)}, .block = {256}};

    made.eviction_bytes_ = std::max<std::uint64_t>(std::uint64_t{3} * gpu.l2_bytes, 1U << 20U);
    SPILLWAY_LET(eviction, DeviceMemory::allocate(made.eviction_bytes_, "the buffer that flushes L2"));
    SPILLWAY_TRY(check(driver().cuMemsetD8(eviction.address(), 0, made.eviction_bytes_), "Clearing memory"));
    SPILLWAY_LET(tally, DeviceMemory::allocate(sizeof(Tally), "a counter"));
    made.eviction_ = std::move(eviction);
    made.tally_ = std::move(tally);

    void* released = nullptr;
    SPILLWAY_TRY(check(driver().cuMemHostAlloc(&released, sizeof(int), CU_MEMHOSTALLOC_DEVICEMAP), "Pinning memory"));
    made.released_.reset(static_cast<int*>(released));
    for (auto* event : {&made.start_, &made.stop_})
        SPILLWAY_TRY(check(driver().cuEventCreate(std::out_ptr(*event), CU_EVENT_DEFAULT), "Making an event"));
    return made;
}

Result<> SupportModule::flush_l2() const {
    CUdeviceptr zeros = eviction_.address();
    std::uint64_t count = eviction_bytes_ / 16;
    return enqueue(evict_, whole_gpu_, {&zeros, &count});
}

Result<Timed> SupportModule::time(const std::function<Result<>()>& enqueue_kernel, const Timing& timing) const {
    if (timing.cache == CacheMode::flushed) SPILLWAY_TRY(flush_l2());
    const std::atomic_ref released(*released_);
    released = 0;
    auto flag = reinterpret_cast<CUdeviceptr>(released_.get());
    SPILLWAY_TRY(enqueue(hold_, {}, {&flag}));
    SPILLWAY_TRY(check(driver().cuEventRecord(start_.get(), nullptr), "Recording an event"));
    SPILLWAY_TRY(enqueue_kernel());
    SPILLWAY_TRY(check(driver().cuEventRecord(stop_.get(), nullptr), "Recording an event"));
    const bool was_held = driver().cuEventQuery(start_.get()) == CUDA_ERROR_NOT_READY;
    released = 1;
    SPILLWAY_TRY(wait_for_gpu(timing.timeout_seconds));
    if (cupti_) return cupti_->last_kernel_ms().transform([](double milliseconds) { return Timed{milliseconds}; });
    float milliseconds = 0;
    SPILLWAY_TRY(check(driver().elapsed_ms(&milliseconds, start_.get(), stop_.get()), "Reading the timer"));
    return Timed{milliseconds, !was_held};
}

void SupportModule::try_cupti(const std::filesystem::path& library) {
    cupti_ = CuptiTimer::start(library).value_or(nullptr);
    if (cupti_ && !time([&] { return enqueue(nothing_, {}, {}); }, {.cache = CacheMode::warm})) cupti_.reset();
}

Result<double> SupportModule::measure_floor() const {
    std::array<double, 9> samples{};
    for (double& sample : samples) {
        SPILLWAY_LET(timed, time([&] { return enqueue(nothing_, {}, {}); }, {.cache = CacheMode::warm}));
        sample = timed.ms;
    }
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
}

Result<Tally> SupportModule::tally_with(CUfunction kernel, std::vector<void*> arguments) const {
    Tally tally;
    CUdeviceptr sums = tally_.address();
    arguments.push_back(&sums);
    SPILLWAY_TRY(check(driver().cuMemcpyHtoD(sums, &tally, sizeof tally), "Comparing outputs"));
    SPILLWAY_TRY(enqueue(kernel, whole_gpu_, std::move(arguments)));
    SPILLWAY_TRY(check(driver().cuMemcpyDtoH(&tally, sums, sizeof tally), "Comparing outputs"));
    return tally;
}

Result<Tally> SupportModule::compare_run(const Buffer& buffer, Run run, CUdeviceptr got, CUdeviceptr want,
                                         CUdeviceptr input, double tolerance, double typical) const {
    Numbers numbers = numbers_of(buffer, run);
    return tally_with(compare_, {&got, &want, &input, &numbers, &tolerance, &typical});
}

Result<std::uint64_t> SupportModule::checksum(const Buffer& buffer, CUdeviceptr contents, const Buffer& other,
                                              CUdeviceptr others_contents) const {
    std::uint64_t elements = buffer.count;
    std::uint64_t element_bytes = buffer.element_bytes;
    std::uint64_t other_bytes = others_contents == 0 ? 0 : other.element_bytes;
    SPILLWAY_LET(tally, tally_with(checksum_, {&contents, &elements, &element_bytes, &others_contents, &other_bytes}));
    return tally.checksum;
}

Result<bool> SupportModule::are_permutations(const Buffer& buffer, CUdeviceptr a, CUdeviceptr b) const {
    SPILLWAY_LET(first, checksum(buffer, a, buffer, 0));
    SPILLWAY_LET(second, checksum(buffer, b, buffer, 0));
    return first == second;
}

Result<> SupportModule::clear_where(CUdeviceptr data, CUdeviceptr marks, std::uint64_t bytes) const {
    return enqueue(clear_where_, whole_gpu_, {&data, &marks, &bytes});
}

Result<Tally> SupportModule::survey(const Buffer& buffer, Run run, CUdeviceptr contents) const {
    Numbers numbers = numbers_of(buffer, run);
    return tally_with(survey_, {&contents, &numbers});
}

Result<> SupportModule::rewrite(const Buffer& buffer, Run run, Rewriting how, CUdeviceptr to, CUdeviceptr from,
                                double typical, std::uint64_t seed, AddressRange pointers) const {
    Numbers numbers = numbers_of(buffer, run);
    seed = hash_of(buffer.name + std::to_string(seed));
    return enqueue(rewrite_, whole_gpu_, {&to, &from, &numbers, &how, &typical, &seed, &pointers});
}

Result<> SupportModule::overwrite_leftovers() const {
    constexpr std::size_t own_frame = 64;
    std::size_t stack_bytes = 0;
    driver().cuCtxGetLimit(&stack_bytes, CU_LIMIT_STACK_SIZE);
    int words = static_cast<int>((std::max(stack_bytes, own_frame) - own_frame) / 4);
    SPILLWAY_TRY(enqueue(fill_local_, {.grid = whole_gpu_.grid, .block = {1024}}, {&words}));
    words = max_shared_bytes_ / 4;
    return enqueue(fill_shared_, {.grid = whole_gpu_.grid, .block = {256}, .shared_bytes = max_shared_bytes_},
                   {&words});
}

Result<> SupportModule::move_pointers(AddressRange memory, AddressRange pointers, std::uint64_t distance) const {
    return enqueue(move_pointers_, whole_gpu_, {&memory, &pointers, &distance});
}

Result<Tally> SupportModule::compare(const Buffer& buffer, CUdeviceptr got, CUdeviceptr want, Tolerance tolerance,
                                     CUdeviceptr input) const {
    const auto mean_of = [](const Tally& tally) {
        return tally.magnitude / std::max(static_cast<double>(tally.summed), 1.0);
    };
    Tally total;
    const auto add = [&](const Tally& tally) {
        total.differing += tally.differing;
        total.nans += tally.nans;
        total.first = std::min(total.first, tally.first);
    };
    for (const Run& run : buffer.runs) {
        SPILLWAY_LET(exact, compare_run(buffer, run, got, want, input, 0, 0));
        if (exact.differing == 0 || !is_floating(run.scalar)) {
            add(exact);
            continue;
        }
        // A struct's members each have their own size. But one may hold only the rounding errors of the others.
        constexpr std::size_t most_members = 32;
        constexpr double least_share = 1.0 / 32;
        const std::size_t parts = run.count <= most_members ? run.count : 1;
        for (std::size_t i = 0; i < parts; ++i) {
            Run part = run;
            part.offset += i * size_of(run.scalar);
            part.count /= parts;
            SPILLWAY_LET(own, parts == 1 ? exact : compare_run(buffer, part, got, want, input, 0, 0));
            SPILLWAY_LET(tally, compare_run(buffer, part, got, want, input, tolerance.of(run.scalar),
                                            std::max(mean_of(own), least_share * mean_of(exact))));
            add(tally);
        }
    }
    return total;
}

Result<bool> SupportModule::identical(CUdeviceptr a, CUdeviceptr b, std::uint64_t bytes) const {
    const Scalar word = (a | b | bytes) % 8 == 0 ? Scalar::u64 : Scalar::u8;
    const Buffer words{.element_bytes = size_of(word), .count = bytes / size_of(word)};
    SPILLWAY_LET(tally, compare_run(words, {.scalar = word}, a, b, 0, 0, 0));
    return tally.differing == 0;
}

}  // namespace spillway
