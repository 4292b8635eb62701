// Each block squares its own 32 x 32 matrix 2 * M times in shared memory.
// A thread copies one row, then forms its dot products with four columns.
#ifndef BARRIER
#define BARRIER 0  // 1 puts a barrier after the copy
#endif
#ifndef READ_AGAIN
#define READ_AGAIN 0  // 1 makes no copy, and reads the row from shared memory for every column
#endif

constexpr int N = 32, THREADS = 256, COLUMNS = N * N / THREADS;

// The lanes of a warp take different rows, which all start in one bank. That is on purpose.
__device__ void square(float (*from)[N], float (*to)[N]) {
  const int r = threadIdx.x % N, first = threadIdx.x / N * COLUMNS;
#if READ_AGAIN
  const volatile float* row = from[r];
#else
  float row[N];
  for (int k = 0; k < N; ++k) row[k] = from[r][k];
#endif
  if (BARRIER) __syncthreads();
  for (int c = first; c < first + COLUMNS; ++c) {
    float sum = 0;
    for (int k = 0; k < N; ++k) sum += row[k] * from[k][c];
    to[r][c] = sum;
  }
  __syncthreads();
}

extern "C" __global__ void testkernel(const int M, float* AA) {
  __shared__ float A[N][N], B[N][N];
  float* matrix = AA + blockIdx.x * N * N;
  for (int i = threadIdx.x; i < N * N; i += THREADS) A[i / N][i % N] = matrix[i];
  __syncthreads();
  for (int m = 0; m < M; ++m) {
    square(A, B);
    square(B, A);
  }
  for (int i = threadIdx.x; i < N * N; i += THREADS) matrix[i] = A[i / N][i % N];
}
