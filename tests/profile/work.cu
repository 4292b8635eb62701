// Kernels whose work is known. All take the same parameters, and `in` and `out` have room for 32 numbers a thread.
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out, int n)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(divergent) {
    const int i = THREAD;
    if (i % 7 == 0) return;
    float x = in[i];
    for (int k = 0; k < i % n; ++k) x = fmaf(x, 0.5f, 0.25f);
    if (i % 3 == 0) {
        for (int k = 0; k < n; ++k) x = __fmul_rn(x, 0.99f);
    } else {
        for (int k = 0; k < n; ++k) x = __fadd_rn(x, 1.5f);
    }
    out[i] = x;
}

// Every fourth thread adds, and the others multiply.
KERNEL(predicated) {
    float x = in[THREAD];
    asm("{ .reg .pred p; setp.eq.u32 p, %1, 0; @p add.rn.f32 %0, %0, %0; @!p mul.rn.f32 %0, %0, %0; }"
        : "+f"(x)
        : "r"(THREAD % 4));
    out[THREAD] = x;
}

__device__ __noinline__ float load_and_add(const float* anywhere, bool leave) {
    if (leave) asm volatile("exit;");
    return __fadd_rn(*anywhere, 1.0f);
}
__device__ __noinline__ float squared(float x) { return __fmul_rn(x, x); }
__device__ __noinline__ float fused(float x) { return fmaf(x, x, x); }
__device__ float (*const choices[2])(float) = {squared, fused};

// Odd threads read global memory and even ones shared, through one pointer. Every fourth ends inside the callee.
KERNEL(calls) {
    __shared__ float tile[1024];
    tile[threadIdx.x] = n;
    __syncthreads();
    const float x = load_and_add(THREAD % 2 ? in + THREAD : tile + threadIdx.x, THREAD % 4 == 0);
    out[THREAD] = choices[THREAD % 2](x);
    if (THREAD == 1) printf("%d\n", n);
}

KERNEL(precisions) {
    const float x = in[THREAD];
    const __half2 h = __float2half2_rn(x);
    const __nv_bfloat162 b = __float2bfloat162_rn(x);
    out[THREAD * 4] = __high2float(__hfma2(h, h, h));
    out[THREAD * 4 + 1] = __high2float(__hfma2(b, b, b));
    out[THREAD * 4 + 2] = __dadd_rn(fma((double)x, (double)x, 0.1), 0.3);
}

KERNEL(division) { out[THREAD] = (in[THREAD] + 1.0f) / (in[THREAD + 1] + 2.0f); }

KERNEL(tensor) {
    __shared__ __align__(16) float tile[256];
    tile[threadIdx.x % 256] = 0;
    __syncthreads();
    unsigned a[4];
    float d[4] = {in[THREAD]};
    const unsigned row = __cvta_generic_to_shared(tile + threadIdx.x % 32 * 4);
    asm("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
        : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
        : "r"(row));
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%4, %5}, "
        "{%0, %1, %2, %3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]));
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    const unsigned long long matrix = (unsigned)__cvta_generic_to_shared(tile) >> 4;
    asm volatile(
        "wgmma.fence.sync.aligned;\n"
        "wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;\n"
        "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "l"(matrix));
#endif
    out[THREAD] = d[0];
}

// It takes all the registers that 1,024 threads can have, and any amount of shared memory.
extern "C" __global__ void __launch_bounds__(1024, 1) crowded(const float* in, float* out, int n) {
    extern __shared__ float room[];
    float x[56];
    for (int j = 0; j < 56; ++j) x[j] = in[THREAD + j];
    for (int k = 0; k < n; ++k)
#pragma unroll
        for (int j = 0; j < 56; ++j) x[j] = fmaf(x[j], 0.5f, x[(j + 1) % 56]);
    for (int j = 1; j < 56; ++j) x[0] += x[j];
    room[threadIdx.x] = x[0];
    __syncthreads();
    out[THREAD] = room[threadIdx.x ^ 1];
}

KERNEL(cooperative) {
    out[THREAD] = __fadd_rn(in[THREAD], 1.0f);
    cooperative_groups::this_grid().sync();
    out[gridDim.x * blockDim.x + THREAD] = out[gridDim.x * blockDim.x - 1 - THREAD];
}

KERNEL(reads_the_clock) { ((int*)out)[THREAD] = clock(); }
