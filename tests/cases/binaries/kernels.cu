// Kernels whose figures a binary records in different ways.
#ifndef LIVE
#define LIVE 8
#endif

__noinline__ __device__ int branch(const int* p, int i) {
    return i < 2 ? p[i] : branch(p, i - 1) * branch(p, i - 2) + p[i];
}

__global__ void recurses(int* p, int i) {
    p[0] = branch(p, i);
}

template <int N>
__global__ void __launch_bounds__(128) tile(float* p, int i) {
    __shared__ float kept[N];
    kept[threadIdx.x] = p[i];
    __syncthreads();
    p[threadIdx.x] = kept[i];
}
template __global__ void tile<128>(float*, int);
template __global__ void tile<9400>(float*, int);

// With 32 registers a thread, it spills once LIVE is large.
extern "C" __global__ void __launch_bounds__(1024, 2) sums(float* p, int n) {
    float sum[LIVE] = {};
    for (int i = 0; i < n; ++i) {
#pragma unroll
        for (int j = 0; j < LIVE; ++j) sum[j] = sum[j] * p[i] + p[j + i];
    }
#pragma unroll
    for (int j = 0; j < LIVE; ++j) p[j] = sum[j];
}
