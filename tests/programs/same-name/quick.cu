#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <string>
#define CK(x) do { int e_ = (int)(x); if (e_) { printf("SETUP %s gave %d\n", #x, e_); exit(3); } } while (0)

static __global__ void step(float* data) {
    float x = data[threadIdx.x] + threadIdx.x, y = x;
#pragma unroll 1
    for (int i = 0; i < 20000; ++i) y = y * 0.5f + 1.f;  // settles at 2, however many rounds
    data[threadIdx.x] = x + y;
}
void load_quick() { cudaFuncAttributes a; CK(cudaFuncGetAttributes(&a, step)); }
void launch_quick(float* data) { step<<<1, 32>>>(data); }
