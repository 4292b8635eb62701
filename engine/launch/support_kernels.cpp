#include "engine/launch/support_kernels.hpp"

namespace spillway {

Source support_kernels() {
    return {"/spillway-source/support.cu", R"cuda(
typedef unsigned long long u64;
struct Tally { u64 differing, first, nans, summed, checksum; double magnitude; };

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
    for (u64 i = blockIdx.x * (u64)blockDim.x + threadIdx.x; i < count; i += (u64)gridDim.x * blockDim.x) {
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

// Compares one run of numbers in every element.
extern "C" __global__ void compare(const char* got, const char* want, const char* input, u64 elements,
                                   u64 element_bytes, u64 offset, u64 run, int size, int scalar, double tolerance,
                                   double typical, Tally* tally) {
    Tally mine = {0, ~0ull, 0, 0, 0, 0};
    for (u64 i = blockIdx.x * (u64)blockDim.x + threadIdx.x; i < elements * run; i += (u64)gridDim.x * blockDim.x) {
        const u64 at = run * size == element_bytes ? i * size : i / run * element_bytes + offset + i % run * size;
        const u64 got_bits = bits_at(got + at, size), want_bits = bits_at(want + at, size);
        bool same = got_bits == want_bits;
        if (scalar >= half_scalar) {
            const double a = as_double(got_bits, scalar), b = as_double(want_bits, scalar);
            const bool finite = b - b == 0;
            mine.nans += a != a;
            const bool is_output = !input || bits_at(input + at, size) != want_bits;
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

// Adds up a hash of each element, so their order makes no difference.
extern "C" __global__ void checksum(const unsigned char* data, u64 elements, u64 element_bytes, Tally* tally) {
    u64 sum = 0;
    for (u64 i = blockIdx.x * (u64)blockDim.x + threadIdx.x; i < elements; i += (u64)gridDim.x * blockDim.x) {
        u64 hash = 1;
        for (u64 j = 0; j < element_bytes; ++j) {
            hash = (hash ^ data[i * element_bytes + j]) * 0xBF58476D1CE4E5B9ull;
            hash ^= hash >> 29;
        }
        sum += hash;
    }
    atomicAdd(&tally->checksum, sum);
}

extern "C" __global__ void clear_where(char* data, const char* marks, u64 bytes) {
    for (u64 i = blockIdx.x * (u64)blockDim.x + threadIdx.x; i < bytes; i += (u64)gridDim.x * blockDim.x)
        if (marks[i]) data[i] = 0;
}
)cuda"};
}

}  // namespace spillway
