// C = A * B for row-major n x n floats. A block makes a BM x BN tile of C, BK of the sum at a time, and each of its
// threads holds TM x TN of that tile in registers.
#ifndef BM
#define BM 64
#endif
#ifndef BN
#define BN 64
#endif
#ifndef BK
#define BK 8
#endif
#ifndef TM
#define TM 4
#endif
#ifndef TN
#define TN 4
#endif
#ifndef SPREAD  // a thread's columns lie in fours across the tile, which avoids bank conflicts
#define SPREAD 0
#endif
#ifndef PREFETCH  // the next tiles are loaded while these are multiplied
#define PREFETCH 0
#endif
#ifndef PAD  // floats added to each row of the transposed tile of A
#define PAD 0
#endif

constexpr int threads = BM * BN / (TM * TN);
constexpr int a_loads = (BM * BK / 4 + threads - 1) / threads, b_loads = (BK * BN / 4 + threads - 1) / threads;

// Where the i-th of a thread's `count` rows or columns lies in a tile of `size`.
__device__ int place(int thread, int i, int count, int size) {
    return SPREAD ? i / 4 * (4 * size / count) + 4 * thread + i % 4 : thread * count + i;
}

__global__ void sgemm(int n, const float* __restrict__ A, const float* __restrict__ B, float* C) {
    __shared__ __align__(16) float As[BK][BM + PAD], Bs[BK][BN];
    const int tx = threadIdx.x % (BN / TN), ty = threadIdx.x / (BN / TN);
    A += blockIdx.y * BM * n;
    B += blockIdx.x * BN;
    C += blockIdx.y * BM * n + blockIdx.x * BN;

    float4 a[a_loads], b[b_loads];
    const auto load = [&](int k0) {
#pragma unroll
        for (int i = 0; i < a_loads; ++i)
            if (const int at = 4 * (threadIdx.x + i * threads); BM * BK % (4 * threads) == 0 || at < BM * BK)
                a[i] = *(const float4*)&A[at / BK * n + k0 + at % BK];
#pragma unroll
        for (int i = 0; i < b_loads; ++i)
            if (const int at = 4 * (threadIdx.x + i * threads); BK * BN % (4 * threads) == 0 || at < BK * BN)
                b[i] = *(const float4*)&B[(k0 + at / BN) * n + at % BN];
    };

    float sums[TM][TN] = {};
    if (PREFETCH) load(0);
    for (int k0 = 0; k0 < n; k0 += BK) {
        if (!PREFETCH) load(k0);
#pragma unroll
        for (int i = 0; i < a_loads; ++i)
            if (const int at = 4 * (threadIdx.x + i * threads); BM * BK % (4 * threads) == 0 || at < BM * BK) {
                As[at % BK][at / BK] = a[i].x;
                As[at % BK + 1][at / BK] = a[i].y;
                As[at % BK + 2][at / BK] = a[i].z;
                As[at % BK + 3][at / BK] = a[i].w;
            }
#pragma unroll
        for (int i = 0; i < b_loads; ++i)
            if (const int at = 4 * (threadIdx.x + i * threads); BK * BN % (4 * threads) == 0 || at < BK * BN)
                *(float4*)&Bs[at / BN][at % BN] = b[i];
        __syncthreads();
        if (PREFETCH && k0 + BK < n) load(k0 + BK);
#pragma unroll 8
        for (int k = 0; k < BK; ++k) {
            __align__(16) float row[TM], column[TN];
#pragma unroll
            for (int i = 0; i < TM; i += 4) *(float4*)&row[i] = *(float4*)&As[k][place(ty, i, TM, BM)];
#pragma unroll
            for (int j = 0; j < TN; j += 4) *(float4*)&column[j] = *(float4*)&Bs[k][place(tx, j, TN, BN)];
#pragma unroll
            for (int i = 0; i < TM; ++i)
#pragma unroll
                for (int j = 0; j < TN; ++j) sums[i][j] += row[i] * column[j];
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < TM; ++i)
#pragma unroll
        for (int j = 0; j < TN; j += 4)
            *(float4*)&C[place(ty, i, TM, BM) * n + place(tx, j, TN, BN)] = {sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]};
}
