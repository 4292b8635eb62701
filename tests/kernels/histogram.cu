#include <stdint.h>
#include <stdio.h>
#include <cuda_runtime.h>

enum { NBINS = 256 };

#define TRY(call) do { \
	cudaError_t e_ = (call); \
	if (e_ != cudaSuccess) { \
		fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(e_)); \
		return 1; \
	} \
} while (0)

/* Adds to counts[], so the caller has to clear it first. */
__global__ void count_bytes(const uint8_t *data, size_t len, uint32_t *counts)
{
	__shared__ uint32_t mine[NBINS];
	size_t step = (size_t)gridDim.x * blockDim.x;

	for (int b = threadIdx.x; b < NBINS; b += blockDim.x)
		mine[b] = 0;
	__syncthreads();

	for (size_t p = (size_t)blockIdx.x * blockDim.x + threadIdx.x; p < len; p += step)
		atomicAdd(&mine[data[p]], 1u);
	__syncthreads();

	for (int b = threadIdx.x; b < NBINS; b += blockDim.x)
		if (mine[b])
			atomicAdd(&counts[b], mine[b]);
}

int main(void)
{
	size_t len = 16 << 20;
	uint32_t *counts, seed = 1, ref[NBINS] = { 0 };
	uint8_t *data;
	int bad = 0;

	TRY(cudaMallocManaged(&data, len));
	TRY(cudaMallocManaged(&counts, sizeof(ref)));
	for (size_t p = 0; p < len; p++) {
		seed = seed * 69069u + 1u;
		data[p] = seed >> 24;
		ref[data[p]]++;
	}
	TRY(cudaMemset(counts, 0, sizeof(ref)));
	count_bytes<<<240, 512>>>(data, len, counts);
	TRY(cudaGetLastError());
	TRY(cudaDeviceSynchronize());

	for (int b = 0; b < NBINS; b++)
		bad += counts[b] != ref[b];
	puts(bad ? "FAIL" : "ok");
	cudaFree(data);
	cudaFree(counts);
	return bad != 0;
}
