// A block merges two neighbouring sorted runs of pipeSize keys in place, with a thread for each key of a run.
// A key's place is its own index plus its rank in the other run.
#ifndef DYNAMIC
#define DYNAMIC 0  // 1 carves both arrays from dynamic shared memory
#endif
#ifndef SIZE
#define SIZE pipeSize  // or a constant
#endif
#ifndef INLINE_PTX
#define INLINE_PTX 0  // 1 writes the middle of the search in PTX
#endif

typedef unsigned int uint;

// How many keys of the run are below `limit`.
__device__ uint rank_in(const uint* run, uint size, uint limit) {
  uint low = 0, high = size;
  while (low < high) {
    const uint middle = (low + high) / 2;
#if INLINE_PTX
    asm("{\n"
        "  .reg .pred below;\n"
        "  setp.lt.u32 below, %2, %3;\n"
        "  @below add.u32 %0, %4, 1;\n"
        "  @!below mov.u32 %1, %4;\n"
        "}" : "+r"(low), "+r"(high) : "r"(run[middle]), "r"(limit), "r"(middle));
#else
    if (run[middle] < limit) low = middle + 1;
    else high = middle;
#endif
  }
  return low;
}

// Keys must be below 2^32 - 1.
extern "C" __global__ void merge_small(uint* d_block, unsigned short pipeSize, unsigned short shift) {
#if DYNAMIC
  extern __shared__ uint merged[];
  uint* staged = merged + 2 * SIZE;
#else
  __shared__ uint merged[1024], staged[512];
#endif
  const uint i = threadIdx.x;
  uint* a = d_block + (2 * blockIdx.x + shift) * SIZE;
  uint* b = a + SIZE;
  const uint key_a = a[i], key_b = b[i];

  staged[i] = key_b;
  __syncthreads();
  merged[i + rank_in(staged, SIZE, key_a)] = key_a;
  __syncthreads();
  staged[i] = key_a;
  __syncthreads();
  merged[i + rank_in(staged, SIZE, key_b + 1)] = key_b;  // B's keys go after their equals
  __syncthreads();
  a[i] = merged[i];
  b[i] = merged[SIZE + i];
}
