// Sum an array: each block folds its slice in shared memory, the CPU adds up the rest.
#include <stdio.h>
#include <stdlib.h>

#define THREADS 256

__global__ void block_sum(const float *in, float *partial, unsigned int n)
{
    __shared__ float buf[THREADS];
    unsigned int t = threadIdx.x;
    unsigned int i = blockIdx.x * (2 * THREADS) + t;

    // two elements per thread, so nobody idles in the first round
    float v = i < n ? in[i] : 0.0f;
    if (i + THREADS < n)
        v += in[i + THREADS];
    buf[t] = v;
    __syncthreads();

    for (unsigned int live = THREADS / 2; live > 0; live >>= 1) {
        if (t < live)
            buf[t] += buf[t + live];
        __syncthreads();
    }
    if (t == 0)
        partial[blockIdx.x] = buf[0];
}

int main(void)
{
    const unsigned int n = 3000000;
    const unsigned int blocks = (n + 2 * THREADS - 1) / (2 * THREADS);
    float *h = (float *)malloc(n * sizeof(float));
    double want = 0, got = 0;
    for (unsigned int i = 0; i < n; i++)
        want += h[i] = (float)(i % 7);

    float *d_in, *d_partial;
    cudaMalloc((void **)&d_in, n * sizeof(float));
    cudaMalloc((void **)&d_partial, blocks * sizeof(float));
    cudaMemcpy(d_in, h, n * sizeof(float), cudaMemcpyHostToDevice);
    block_sum<<<blocks, THREADS>>>(d_in, d_partial, n);
    cudaMemcpy(h, d_partial, blocks * sizeof(float), cudaMemcpyDeviceToHost);

    for (unsigned int b = 0; b < blocks; b++)
        got += h[b];
    printf("sum %.0f, expected %.0f\n", got, want);
    cudaFree(d_in);
    cudaFree(d_partial);
    free(h);
    return got != want;
}
