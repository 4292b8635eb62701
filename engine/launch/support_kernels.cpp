#include "engine/launch/support_kernels.hpp"

namespace spillway {

Source support_kernels() {
    return {"/spillway-source/support.cu", R"cuda(
typedef unsigned long long u64;
struct Tally { u64 differing, first, nans, summed, checksum; double magnitude; u64 changes, descents, steps_of_one, not_finite; };
struct AddressRange { u64 start, bytes; };
struct Numbers {
    u64 elements, element_bytes, offset, run;
    int size, scalar;
    __device__ u64 count() const { return elements * run; }
    __device__ u64 place(u64 i) const {
        return run * size == element_bytes ? i * size : i / run * element_bytes + offset + i % run * size;
    }
};
#define FOR_EACH(i, count) for (u64 i = blockIdx.x * (u64)blockDim.x + threadIdx.x; i < (count); i += (u64)gridDim.x * blockDim.x)

__device__ u64 nanoseconds() {
    u64 now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

// Keeps the stream busy until the host has queued the events and the launch. It gives up by itself, as it must
// under a profiler that runs kernels one at a time.
extern "C" __global__ void hold(const volatile int* released) {
    const u64 start = nanoseconds();
    while (!*released && nanoseconds() - start < 50000000) {}
}

extern "C" __global__ void nothing() {}

// Evicts by reading, which unlike writing leaves no dirty lines for the timed kernel to write back.
extern "C" __global__ void evict(uint4* zeros, u64 count) {
    unsigned any = 0;
    FOR_EACH(i, count) {
        const uint4 v = zeros[i];
        any |= v.x | v.y | v.z | v.w;
    }
    if (any) zeros[0].x = 0;
}

__device__ u64 bits_at(const char* p, int size) {
    if (size == 1) return *(const unsigned char*)p;
    if (size == 2) return *(const unsigned short*)p;
    return size == 4 ? *(const unsigned*)p : *(const u64*)p;
}

enum { half_scalar = 9, bfloat16_scalar, float_scalar };

__device__ double as_double(u64 bits, int scalar) {
    if (scalar == half_scalar) {
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((unsigned short)bits));
        return value;
    }
    if (scalar == bfloat16_scalar) return __uint_as_float((unsigned)bits << 16);
    return scalar == float_scalar ? __uint_as_float((unsigned)bits) : __longlong_as_double(bits);
}

// A number such as -1e9 or FLT_MAX, which stands for "none" and says nothing of the others' size.
__device__ bool is_marker(double size) {
    if (size < 9900) return false;
    const double digits = log10(size);
    return size == 65504 || size > 1e300 || (size > 1e37 && size < 3.5e38) || fabs(digits - rint(digits)) < 0.002;
}

// Compares one run of numbers in every element.
extern "C" __global__ void compare(const char* got, const char* want, const char* input, Numbers numbers,
                                   double tolerance, double typical, Tally* tally) {
    const int size = numbers.size, scalar = numbers.scalar;
    Tally mine = {0, ~0ull};
    FOR_EACH(i, numbers.count()) {
        const u64 at = numbers.place(i);
        const u64 got_bits = bits_at(got + at, size), want_bits = bits_at(want + at, size);
        bool same = got_bits == want_bits;
        if (scalar >= half_scalar) {
            const double a = as_double(got_bits, scalar), b = as_double(want_bits, scalar);
            const bool finite = b - b == 0;
            mine.nans += a != a;
            const bool is_fill = b != 0 && (is_marker(fabs(b)) || (i > 0 && bits_at(want + numbers.place(i - 1), size) == want_bits));
            const bool is_output = !is_fill && (!input || bits_at(input + at, size) != want_bits);
            mine.summed += is_output;
            if (finite && is_output) mine.magnitude += fabs(b);
            same = same || (a != a && b != b) || (finite && fabs(a - b) <= tolerance * (fabs(b) + typical));
        }
        if (!same && mine.differing++ == 0) mine.first = at;
    }
    if (mine.differing) atomicAdd(&tally->differing, mine.differing);
    if (mine.differing) atomicMin(&tally->first, mine.first);
    if (mine.nans) atomicAdd(&tally->nans, mine.nans);
    if (mine.summed) atomicAdd(&tally->summed, mine.summed);
    if (mine.magnitude != 0) atomicAdd(&tally->magnitude, mine.magnitude);
}

__device__ u64 hashed(u64 hash, const unsigned char* element, u64 bytes) {
    for (u64 j = 0; j < bytes; ++j) {
        hash = (hash ^ element[j]) * 0xBF58476D1CE4E5B9ull;
        hash ^= hash >> 29;
    }
    return hash;
}

// Adds up a hash of each element, together with the other buffer's, so their order makes no difference.
extern "C" __global__ void checksum(const unsigned char* data, u64 elements, u64 element_bytes,
                                    const unsigned char* other, u64 other_bytes, Tally* tally) {
    u64 sum = 0;
    FOR_EACH(i, elements)
        sum += hashed(hashed(1, data + i * element_bytes, element_bytes), other + i * other_bytes, other_bytes);
    atomicAdd(&tally->checksum, sum);
}

extern "C" __global__ void clear_where(char* data, const char* marks, u64 bytes) {
    FOR_EACH(i, bytes) if (marks[i]) data[i] = 0;
}

// Signed integers have odd numbers.
__device__ long long as_integer(u64 bits, const Numbers& numbers) {
    const int spare = 64 - 8 * numbers.size;
    return numbers.scalar % 2 ? (long long)(bits << spare) >> spare : (long long)bits;
}

__device__ void add_for_warp(u64* sum, u64 mine) {
    for (int distance = 16; distance > 0; distance /= 2) mine += __shfl_down_sync(~0u, mine, distance);
    if (threadIdx.x % 32 == 0 && mine) atomicAdd(sum, mine);
}

extern "C" __global__ void survey(const char* data, Numbers numbers, Tally* tally) {
    Tally mine = {};
    FOR_EACH(i, numbers.count()) {
        const char* at = data + numbers.place(i);
        const u64 bits = bits_at(at, numbers.size);
        const u64 last = i < numbers.run ? bits : bits_at(at - numbers.element_bytes, numbers.size);
        mine.changes += bits != last;
        if (numbers.scalar < half_scalar) {
            mine.descents += as_integer(bits, numbers) < as_integer(last, numbers);
            mine.steps_of_one += bits == last + 1;
            continue;
        }
        const double value = as_double(bits, numbers.scalar);
        mine.descents += value < as_double(last, numbers.scalar);
        if (value - value == 0) mine.magnitude += fabs(value); else ++mine.not_finite;
    }
    add_for_warp(&tally->changes, mine.changes);
    add_for_warp(&tally->descents, mine.descents);
    add_for_warp(&tally->steps_of_one, mine.steps_of_one);
    add_for_warp(&tally->not_finite, mine.not_finite);
    if (mine.magnitude != 0) atomicAdd(&tally->magnitude, mine.magnitude);
}

__device__ u64 mixed(u64 bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ull;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBull;
    return bits ^ (bits >> 31);
}

// A permutation of the numbers below `count`. Each step permutes those below the next power of two.
__device__ u64 shuffled(u64 index, u64 count, u64 seed) {
    const int bits = 64 - __clzll(count);
    const u64 mask = (1ull << bits) - 1;
    do {
        for (int round = 0; round < 3; ++round) {
            index = (index * 0x9E3779B97F4A7C15ull + (seed >> (8 * round))) & mask;
            index ^= index >> (bits / 2 + 1);
        }
    } while (index >= count);
    return index;
}

__device__ u64 float_bits(double value, int scalar) {
    if (scalar == half_scalar) {
        unsigned short bits;
        asm("cvt.rz.f16.f32 %0, %1;" : "=h"(bits) : "f"((float)value));
        return bits;
    }
    if (scalar == bfloat16_scalar) return __float_as_uint((float)value) >> 16;
    return scalar == float_scalar ? __float_as_uint((float)value) : __double_as_longlong(value);
}

enum { shuffle, scale, randomize, spread, displace, shrink, keep_last, negate };

__device__ double rewritten_float(double value, int how, double typical, u64 random) {
    const double unit = ((random >> 12) + 1) * 0x1p-52;
    const bool is_finite = value - value == 0;
    if (how == scale) return 0.75 * value;
    if (how == negate) return value == 0 ? value : -fabs(value);
    if (how == displace) return !is_finite ? typical : fabs(value) > typical / 2 ? value / 2 : value + typical;
    // A tiny constant, as a memset leaves in floats, would vanish beside the other numbers that the kernel adds to it.
    if (how == randomize && (fabs(value) < 1e-5 || !is_finite)) return unit;
    return value * (1 + unit) * (how == spread && random % 8 == 0 ? -0.5 : 0.5);
}

__device__ u64 rewritten_integer(u64 bits, const Numbers& numbers, int how, u64 random) {
    if (how == displace) return bits ^ 1;
    const long long value = as_integer(bits, numbers);
    if (how == shrink) return value / 16;
    if (value > 1) return bits - random % (bits / 2 + 1);
    return value < 0 && (random & 2) ? bits : random & 1;
}

extern "C" __global__ void rewrite(char* to, const char* from, Numbers numbers, int how, double typical, u64 seed,
                                   AddressRange pointers) {
    const auto is_pointer = [&](u64 at) {
        return pointers.bytes && (at | 7) < numbers.elements * numbers.element_bytes &&
               *(const u64*)(from + (at & ~7ull)) - pointers.start < pointers.bytes;
    };
    FOR_EACH(i, numbers.count()) {
        const u64 at = numbers.place(i);
        const u64 source =
            how != shuffle ? at : numbers.place(shuffled(i / numbers.run, numbers.elements, seed) * numbers.run + i % numbers.run);
        if (is_pointer(at) || is_pointer(source)) continue;
        u64 bits = bits_at(from + source, numbers.size);
        const u64 random = mixed(mixed(seed + how) + at);
        if (how == keep_last)
            bits = i + 1 + numbers.count() / 1000 < numbers.count() ? 0 : bits;
        else if (how != shuffle)
            bits = numbers.scalar < half_scalar
                       ? rewritten_integer(bits, numbers, how, random)
                       : float_bits(rewritten_float(as_double(bits, numbers.scalar), how, typical, random), numbers.scalar);
        for (int byte = 0; byte < numbers.size; ++byte) to[at + byte] = bits >> (8 * byte);
    }
}

// As a float this is an ordinary number, so multiplying it by zero does no harm. As an index it is far out of bounds.
constexpr unsigned leftover = 0x3E3E3E3E;

extern "C" __global__ void fill_shared(int words) {
    extern __shared__ unsigned memory[];
    for (int i = threadIdx.x; i < words; i += blockDim.x) ((volatile unsigned*)memory)[i] = leftover;
}

// Each block stays for a while, so that together they take every warp's place.
extern "C" __global__ void __launch_bounds__(1024) fill_local(int words) {
    const u64 start = nanoseconds();
    u64 stack;
    asm volatile("alloca.u64 %0, %1, 8;" : "=l"(stack) : "l"(4ull * words));
    for (int i = 0; i < words; ++i) asm volatile("st.local.u32 [%0], %1;" ::"l"(stack + 4 * i), "r"(leftover) : "memory");
    while (nanoseconds() - start < 20000) {}
}

extern "C" __global__ void move_pointers(AddressRange memory, AddressRange pointers, u64 distance) {
    const u64 first = (memory.start + 7) / 8, end = (memory.start + memory.bytes) / 8;
    FOR_EACH(i, end > first ? end - first : 0) {
        u64* word = (u64*)(8 * (first + i));
        if (*word - pointers.start < pointers.bytes) *word += distance;
    }
}
)cuda"};
}

}  // namespace spillway
