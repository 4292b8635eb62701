// One step of an odd-even merge sort. A block merges two sorted runs of 256 keys in place: the low half goes back
// into run A and the high half into run B. A key's place is its own index plus its rank in the other run.
#ifndef FOLDED
#define FOLDED 0  // 1 works the flat block number out again at each use
#endif
#ifndef INDEX
#define INDEX const  // or volatile
#endif

typedef unsigned int uint;
constexpr uint RUN = 256;

// How many keys of the run are below `key`; with `or_equal`, how many are not above it.
__device__ uint rank_in(const uint* run, uint size, uint key, bool or_equal) {
  uint low = 0, high = size;
  while (low < high) {
    const uint middle = (low + high) / 2;
    if (run[middle] < key || (or_equal && run[middle] == key)) low = middle + 1;
    else high = middle;
  }
  return low;
}

__device__ uint flat_block() { return blockIdx.x + blockIdx.y * gridDim.x; }

// The number of this block's run B, from its place in a virtual grid. Run A lies gridDimx runs before it.
__device__ uint run_b(uint n, int shift, uint gridDimx, uint gridDimy, uint gridDimz) {
#if FOLDED
  INDEX uint x = flat_block() % gridDimx;
  INDEX uint y = flat_block() / gridDimx % gridDimy;
  INDEX uint z = flat_block() / (gridDimx * gridDimy);
#else
  INDEX uint flat = flat_block();
  INDEX uint x = flat % gridDimx;
  INDEX uint y = flat / gridDimx % gridDimy;
  INDEX uint z = flat / (gridDimx * gridDimy);
#endif
  return x + 2 * (y + 1) * gridDimx + z * n / gridDimz + shift;
}

// 256 x 2 threads, a row for each run. Both runs and the result are in shared memory.
extern "C" __global__ void merge_oddeven_256_s_new(uint* d_block, uint n, uint pipeSize, int shift,
                                                   uint gridDimx, uint gridDimy, uint gridDimz) {
  __shared__ uint runs[2][RUN], merged[2 * RUN];
  const uint i = threadIdx.x, side = threadIdx.y;
  uint* mine = d_block + (run_b(n, shift, gridDimx, gridDimy, gridDimz) - (1 - side) * gridDimx) * pipeSize;

  const uint key = runs[side][i] = mine[i];
  __syncthreads();
  merged[i + rank_in(runs[1 - side], pipeSize, key, side == 1)] = key;
  __syncthreads();
  mine[i] = merged[side * pipeSize + i];
}

// 256 threads, and one staging array that holds run B and then run A.
extern "C" __global__ void merge_oddeven_256_smin_new(uint* d_block, uint n, uint pipeSize, int shift,
                                                      uint gridDimx, uint gridDimy, uint gridDimz) {
  __shared__ uint staged[RUN], merged[2 * RUN];
  const uint i = threadIdx.x;
  uint* b = d_block + run_b(n, shift, gridDimx, gridDimy, gridDimz) * pipeSize;
  uint* a = b - gridDimx * pipeSize;
  const uint key_a = a[i], key_b = b[i];

  staged[i] = key_b;
  __syncthreads();
  merged[i + rank_in(staged, pipeSize, key_a, false)] = key_a;
  __syncthreads();
  staged[i] = key_a;
  __syncthreads();
  merged[i + rank_in(staged, pipeSize, key_b, true)] = key_b;
  __syncthreads();
  a[i] = merged[i];
  b[i] = merged[pipeSize + i];
}
