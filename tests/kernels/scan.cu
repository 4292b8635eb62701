// Inclusive prefix sum within each block. The block totals are saved
// so that a later pass can stitch the pieces together.
// Needs 2 * blockDim.x * sizeof(int) bytes of dynamic shared memory.

__global__ void prefixSumBlocks(int *scanned, int *blockTotals, const int *values, unsigned count)
{
	extern __shared__ int scratch[];

	const unsigned me = threadIdx.x;
	const unsigned gid = blockIdx.x * blockDim.x + me;
	int *cur = scratch;
	int *next = scratch + blockDim.x;

	cur[me] = (gid < count) ? values[gid] : 0;
	__syncthreads();

	for (unsigned reach = 1; reach < blockDim.x; reach *= 2)
	{
		next[me] = (me >= reach) ? cur[me] + cur[me - reach] : cur[me];
		__syncthreads();
		int *tmp = cur; cur = next; next = tmp;	// ping-pong
	}

	if (gid < count) scanned[gid] = cur[me];
	if (me == blockDim.x - 1) blockTotals[blockIdx.x] = cur[me];
}
