// Ways to reach memory. All take the same parameters, and `in` and `out` have room for 32 numbers a thread.
#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out, int n)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

// Lanes read both memories n numbers apart.
KERNEL(strided) {
    __shared__ float tile[2048];
    for (int i = threadIdx.x; i < 2048; i += blockDim.x) tile[i] = i;
    __syncthreads();
    float sum = in[THREAD * n];
#pragma unroll 1
    for (int k = 0; k < 1024; ++k) sum += tile[threadIdx.x % 32 * n + k];
    out[THREAD] = sum;
}

// The same in pieces of 8 and 16 bytes, with each pair of lanes reading one piece if n is negative.
template <class Piece>
__device__ void read_pieces(float* out, int n) {
    __shared__ Piece tile[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) tile[i] = Piece{(float)i, 1};
    __syncthreads();
    const int lane = threadIdx.x % 32, start = n < 0 ? lane / 2 * -n : lane * n;
    int any = 0;
#pragma unroll 1
    for (int k = 0; k < 512; ++k) {
        const Piece piece = tile[start + k];
        for (int i = 0; i < sizeof piece / 4; ++i) any ^= ((const int*)&piece)[i];
    }
    out[THREAD] = any % 1000;
}
KERNEL(pairs) { read_pieces<float2>(out, n); }
KERNEL(quads) { read_pieces<float4>(out, n); }

// In PTX these are four loads with a four-way conflict each. ptxas makes them one load with none.
KERNEL(merged) {
    __shared__ float tile[4096];
    for (int i = threadIdx.x; i < 4096; i += blockDim.x) tile[i] = i;
    __syncthreads();
    float sum = 0;
#pragma unroll 1
    for (int k = 0; k < 512; ++k) {
        const int at = (threadIdx.x + k) * 4;
        sum += tile[at] * tile[at + 1] + tile[at + 2] * tile[at + 3];
    }
    out[THREAD] = sum;
}

// Each block of 256 threads transposes a tile of its own, n times over.
template <int Padding>
__device__ void transpose(const float* in, float* out, int n) {
    __shared__ float tile[32][32 + Padding];
    const int x = threadIdx.x % 32, start = blockIdx.x * 1024;
    for (int y = threadIdx.x / 32; y < 32; y += 8) tile[y][x] = in[start + y * 32 + x];
    for (int round = 0; round < n; ++round) {
        float column[4];
        __syncthreads();
        for (int i = 0; i < 4; ++i) column[i] = tile[x][threadIdx.x / 32 + i * 8];
        __syncthreads();
        for (int i = 0; i < 4; ++i) tile[threadIdx.x / 32 + i * 8][x] = column[i];
    }
    for (int y = threadIdx.x / 32; y < 32; y += 8) out[start + y * 32 + x] = tile[y][x];
}
KERNEL(transpose_plain) { transpose<0>(in, out, n); }
KERNEL(transpose_padded) { transpose<1>(in, out, n); }

// Runs of n threads take the two sides in turn.
KERNEL(branching) {
    float x = in[THREAD];
    if (THREAD / n % 2 == 0) {
        for (int k = 0; k < 100; ++k) x = fmaf(x, 0.5f, 0.25f);
    } else {
        for (int k = 0; k < 100; ++k) x = fmaf(x, x, -0.25f);
    }
    out[THREAD] = x;
}

KERNEL(gather) { out[THREAD] = in[THREAD * n]; }
