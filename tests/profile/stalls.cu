// Kernels that each lose their time to one cause.

// Each load's address comes from the load before it.
__global__ void pointer_chase(const unsigned* next, const unsigned* other, unsigned* out, int n) {
    unsigned at = (blockIdx.x * blockDim.x + threadIdx.x) % n;
    unsigned sum = 0;
#pragma unroll 1
    for (int step = 0; step < 64; ++step) {
        at = next[at];
        sum += at * at;
        if (step % 4 == 0) at = other[at];
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum + at;
}

// A warp's lanes all use one bank, in three loads that run more and less often.
__global__ void bank_conflicts(const float* in, float* out) {
    __shared__ float tile[32][32];
    const int lane = threadIdx.x % 32;
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    for (int row = threadIdx.x / 32; row < 32; row += blockDim.x / 32) tile[row][lane] = in[index] + row;
    __syncthreads();
    float sum = 0;
#pragma unroll 1
    for (int step = 0; step < 128; ++step) {
        sum = sum * 0.5f + tile[lane][step % 32];
        if (step % 2 == 0) sum += tile[lane / 2][(step + 1) % 32];
        if (step % 4 == 0) sum -= tile[lane / 2][(step + 2) % 32];
    }
    out[index] = sum;
}

// A warp takes three branches, one after the other.
__global__ void divergence(const float* in, float* out, int n) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    float x = in[index];
    if (index % 3 == 0) {
        for (int step = 0; step < 4 * n; ++step) x = x * 0.99f + 0.01f;
    } else if (index % 3 == 1) {
        for (int step = 0; step < 2 * n; ++step) x = x * x * 0.5f + 0.25f;
    } else {
        for (int step = 0; step < n; ++step) x = 0.75f - x * 0.5f;
    }
    out[index] = x;
}

// One warp works while the others wait for it.
__global__ void barriers(const float* in, float* out) {
    __shared__ float shared;
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    float x = in[index];
#pragma unroll 1
    for (int round = 0; round < 32; ++round) {
        if (threadIdx.x < 32) {
            for (int step = 0; step < 128; ++step) x = x * 0.99f + 0.01f;
            if (threadIdx.x == 0) shared = x;
        }
        __syncthreads();
        x += shared * 0.001f;
        __syncthreads();
    }
    out[index] = x;
}

__global__ void double_division(const double* in, double* out) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    double x = in[index] + 1;
    double y = 2;
#pragma unroll 1
    for (int step = 0; step < 128; ++step) {
        x = (y + 3) / x;
        y = x * 0.5 + 1;
        y = y * y * 0.125 + 1;
    }
    out[index] = x + y;
}

__device__ __noinline__ float slow_callee(float x) {
    for (int step = 0; step < 512; ++step) x = x * 0.99f + 0.01f;
    return x;
}

// Much of its time is in the function that it calls.
__global__ void calls(const float* in, float* out) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    out[index] = slow_callee(in[index]);
}
