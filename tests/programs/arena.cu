// Kernels on parts of one large allocation that is full of other data. The second argument is its size in GiB.
#include <cstdlib>
#include <string>
#include <thread>

__global__ void fill(unsigned* all, size_t count) {
    for (size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x; i < count; i += size_t(gridDim.x) * blockDim.x)
        all[i] = unsigned((i * 0x9E3779B97F4A7C15ULL) >> 32) | 1U << 30;
}
__global__ void add(const unsigned* in, unsigned* out, const unsigned* bias, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] += in[i] + *bias;
}
__global__ void follow(unsigned* const* table, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) table[1][i] += table[0][i];
}
__global__ void at_offset(unsigned* base, size_t offset) { base[offset + threadIdx.x] += 1; }

int main(int argc, char** argv) {
    const std::string what = argv[1];
    const size_t words = size_t(argc > 2 ? std::atoi(argv[2]) : 4) << 28;
    const int n = 12'500'000;
    unsigned* arena;
    if (cudaMalloc(&arena, words * 4) != cudaSuccess) return 1;
    fill<<<4096, 256>>>(arena, words);
    unsigned* table[] = {arena + words / 4 + 64, arena + words / 2 + 64};
    cudaMemcpy(arena + 1024, table, sizeof table, cudaMemcpyHostToDevice);
    for (int i = 0; i < 12 || what == "endless"; ++i) {
        const int count = what == "sizes" && i % 2 == 1 ? n / 8 : n;
        if (what == "nested")
            follow<<<(n + 255) / 256, 256>>>(reinterpret_cast<unsigned**>(arena + 1024), n);
        else if (what == "offset")
            at_offset<<<1, 32>>>(arena, words / 2);
        else
            add<<<(count + 255) / 256, 256>>>(table[0], table[1], arena + 64, count);
        if (what == "endless") std::this_thread::sleep_for(std::chrono::milliseconds(10));
        if (what == "endless" && i == 2000) break;
    }
    return cudaDeviceSynchronize();
}
