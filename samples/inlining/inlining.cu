// Sharpens a signal, one tile of 256 samples to a block: copy it, blur it, then push it away from the blur.
#ifndef CALL_FIRST
#define CALL_FIRST 1
#endif
#ifndef CALL_SECOND
#define CALL_SECOND 1
#endif
#ifndef INLINING
#define INLINING __forceinline__
#endif

constexpr int TILE = 256;

// The first function: eight rounds of blur, back and forth between two tiles, with a barrier in each.
__device__ INLINING void blur(float* tile, float* spare) {
  const int i = threadIdx.x, left = (i + TILE - 1) % TILE, right = (i + 1) % TILE;
  for (int round = 0; round < 8; ++round) {
    const float* from = round % 2 ? spare : tile;
    float* to = round % 2 ? tile : spare;
    to[i] = 0.25f * from[left] + 0.5f * from[i] + 0.25f * from[right];
    __syncthreads();
  }
}

// The second function: straight code.
__device__ INLINING void sharpen(const float* original, float* tile) {
  const int i = threadIdx.x;
  const float boosted = 1.5f * original[i] - 0.5f * tile[i];
  tile[i] = boosted * boosted * (3.0f - 2.0f * boosted);
}

extern "C" __global__ void my_lil_kernel(const float* in, float* out, float* scratch) {
  const int start = blockIdx.x * TILE;
  out[start + threadIdx.x] = in[start + threadIdx.x];
  __syncthreads();
  if (CALL_FIRST) blur(out + start, scratch + start);
  if (CALL_SECOND) sharpen(in + start, out + start);
}
