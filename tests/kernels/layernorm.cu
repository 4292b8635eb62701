// LayerNorm forward. One warp per token; blockDim.x is a multiple of 32.
#define FULL_MASK 0xFFFFFFFF

__device__ float warp_total(float v) {
  #pragma unroll
  for (int d = 1; d < 32; d <<= 1)
    v += __shfl_xor_sync(FULL_MASK, v, d);
  return v;
}

__global__ void layer_norm_kernel(
    const float* __restrict__ x,      // [n_tokens, hidden]
    const float* __restrict__ gamma,  // [hidden]
    const float* __restrict__ beta,   // [hidden]
    float* __restrict__ y,            // [n_tokens, hidden]
    const long long n_tokens,
    const int hidden,
    const float eps) {
  const int lane = threadIdx.x & 31;
  const long long token = (long long)blockIdx.x * (blockDim.x >> 5) + (threadIdx.x >> 5);
  if (token >= n_tokens) return;
  const auto offset = token * hidden;

  float s = 0.0f;
  for (int h = lane; h < hidden; h += 32) s += x[offset + h];
  const float mu = warp_total(s) / hidden;

  // a second pass is safer than E[x^2] - mu^2
  float ss = 0.0f;
  for (int h = lane; h < hidden; h += 32) {
    const float centered = x[offset + h] - mu;
    ss += centered * centered;
  }
  const float inv_std = rsqrtf(warp_total(ss) / hidden + eps);

  for (int h = lane; h < hidden; h += 32)
    y[offset + h] = (x[offset + h] - mu) * inv_std * gamma[h] + beta[h];
}
