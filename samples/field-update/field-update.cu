// Updates a field E from a field H, cell by cell. Each layer of cells has ten coefficients, in ten small tables.
// A cell in which H pushes along E is driven; any other is damped.
#ifndef BRANCH_FREE
#define BRANCH_FREE 0  // 1 picks the coefficients instead of the path
#endif
#ifndef TABLE
#define TABLE __device__  // or __constant__
#endif
#ifndef CELLS
#define CELLS 1  // a thread
#endif
#ifndef CARELESS
#define CARELESS 0  // 1 has two slips from the checklist
#endif

constexpr int LAYERS = 64, LAYER_CELLS = 1 << 18;

TABLE float keep_x[LAYERS], keep_y[LAYERS], keep_z[LAYERS];
TABLE float gain_x[LAYERS], gain_y[LAYERS], gain_z[LAYERS];
TABLE float drive[LAYERS], drive_limit[LAYERS], damp[LAYERS], damp_limit[LAYERS];

__device__ float3 updated(float3 e, float3 h, int layer) {
  const float push = e.x * h.x + e.y * h.y + e.z * h.z;
  const float energy = 1.0f + h.x * h.x + h.y * h.y + h.z * h.z;
#if BRANCH_FREE
  const float driving = drive[layer], damping = damp[layer], high = drive_limit[layer], low = damp_limit[layer];
  const float rate = (push > 0 ? driving : damping) * push / ((push > 0 ? high : low) + fabsf(push));
#else
  float rate;
  if (push > 0) rate = drive[layer] * push / (drive_limit[layer] + push);
  else rate = damp[layer] * push / (damp_limit[layer] - push);
#endif
#if CARELESS
  const float step = 0.1 * rate * (1.0f / sqrtf(energy));
#else
  const float step = 0.1f * rate * rsqrtf(energy);
#endif
  return {keep_x[layer] * e.x + gain_x[layer] * step * (h.y - h.z),
          keep_y[layer] * e.y + gain_y[layer] * step * (h.z - h.x),
          keep_z[layer] * e.z + gain_z[layer] * step * (h.x - h.y)};
}

extern "C" __global__ void update_field(int n, float* ex, float* ey, float* ez,
                                        const float* hx, const float* hy, const float* hz) {
  const int first = blockIdx.x * blockDim.x * CELLS + threadIdx.x;
  float3 e[CELLS], h[CELLS];
  // All the loads come first, so that a thread with more cells has more of them in flight.
#pragma unroll
  for (int c = 0; c < CELLS; ++c) {
    const int i = min(first + c * (int)blockDim.x, n - 1);
    e[c] = {ex[i], ey[i], ez[i]};
    h[c] = {hx[i], hy[i], hz[i]};
  }
#pragma unroll
  for (int c = 0; c < CELLS; ++c) {
    const int i = first + c * blockDim.x;
    if (i >= n) return;
    const float3 next = updated(e[c], h[c], i / LAYER_CELLS);
    ex[i] = next.x;
    ey[i] = next.y;
    ez[i] = next.z;
  }
}
