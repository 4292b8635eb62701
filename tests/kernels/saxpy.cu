// y <- alpha * x + y
//
// C linkage so it can be looked up by name once the module is loaded.
// The loop strides by the grid, so any launch size covers the vectors.

extern "C" __global__
void saxpy(int n, float alpha, const float *x, float *y)
{
  int first  = threadIdx.x + blockIdx.x * blockDim.x;
  int stride = gridDim.x * blockDim.x;

  for (int k = first; k < n; k += stride) {
    y[k] = fmaf(alpha, x[k], y[k]);
  }
}
