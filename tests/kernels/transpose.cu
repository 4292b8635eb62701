#include <iostream>
#include <numeric>
#include <vector>

constexpr int kTile = 32;
constexpr int kRowsPerPass = 8;

// src is rows x cols, dst is cols x rows; both are row-major.
template <typename T>
__global__ void Transpose(T* dst, const T* src, int rows, int cols) {
  __shared__ T patch[kTile][kTile + 1];  // The spare column avoids bank conflicts.
  const int row0 = blockIdx.y * kTile;
  const int col0 = blockIdx.x * kTile;
  const int lane = threadIdx.x;

  for (int k = threadIdx.y; k < kTile; k += kRowsPerPass) {
    if (row0 + k < rows && col0 + lane < cols)
      patch[k][lane] = src[(row0 + k) * cols + col0 + lane];
  }
  __syncthreads();
  for (int k = threadIdx.y; k < kTile; k += kRowsPerPass) {
    if (col0 + k < cols && row0 + lane < rows)
      dst[(col0 + k) * rows + row0 + lane] = patch[lane][k];
  }
}

int main() {
  const int rows = 1000, cols = 1500;
  std::vector<float> input(rows * cols), output(rows * cols);
  std::iota(input.begin(), input.end(), 0.0f);
  const size_t bytes = input.size() * sizeof(float);

  float *src = nullptr, *dst = nullptr;
  cudaMalloc(&src, bytes);
  cudaMalloc(&dst, bytes);
  cudaMemcpy(src, input.data(), bytes, cudaMemcpyHostToDevice);

  const dim3 block(kTile, kRowsPerPass);
  const dim3 grid((cols + kTile - 1) / kTile, (rows + kTile - 1) / kTile);
  Transpose<float><<<grid, block>>>(dst, src, rows, cols);
  cudaMemcpy(output.data(), dst, bytes, cudaMemcpyDeviceToHost);

  int wrong = 0;
  for (int r = 0; r < rows; ++r)
    for (int c = 0; c < cols; ++c) wrong += output[c * rows + r] != input[r * cols + c];
  std::cout << wrong << " mismatches\n";
  cudaFree(src);
  cudaFree(dst);
  return wrong != 0;
}
