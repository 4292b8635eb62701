// A kernel for each finding that needs no launch, and with -DMENDED its twin. "<-" marks the line to be named.
#ifndef MENDED
#define MENDED 0
#endif
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void __launch_bounds__(1024, MENDED ? 1 : 2) spills(const float* in, float* out, int n) {
    float x[40];
    for (int j = 0; j < 40; ++j) x[j] = in[THREAD + j];
    for (int k = 0; k < n; ++k)
        for (int j = 0; j < 40; ++j) x[j] = fmaf(x[j], 0.5f, x[(j + 1) % 40]);  // <- spills
    out[THREAD] = x[0];
}

__global__ void local_array(const float* in, float* out, int n) {
    float bins[16] = {};
    for (int k = 0; k < n; ++k) {
        const int bin = in[THREAD + k] * 16;
#if MENDED
        for (int j = 0; j < 16; ++j) bins[j] += j == bin;
#else
        bins[bin] += 1;  // <- local_array
#endif
    }
    out[THREAD] = bins[3] * bins[7];
}

__global__ void accidental_double(const float* in, float* out, int n) {
#if MENDED
    out[THREAD] = in[THREAD] * 0.1f;
#else
    out[THREAD] = in[THREAD] * 0.1;  // <- accidental_double
#endif
}

__global__ void root(const float* in, float* out, int n) {
#if MENDED
    out[THREAD] = rsqrtf(in[THREAD]);
#else
    out[THREAD] = 1 / sqrtf(in[THREAD]);  // <- root
#endif
}

__global__ void sine(const float* in, float* out, int n) {
#if MENDED
    out[THREAD] = __sinf(in[THREAD]);
#else
    out[THREAD] = sinf(in[THREAD]);  // <- sine
#endif
}

__global__ void third(const float* in, float* out, int n) {
    out[THREAD] = MENDED ? in[THREAD] * (1 / 3.0f) : in[THREAD] / 3.0f;  // <- third
}

__global__ void wrap(const float* in, float* out, int n) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += in[(THREAD + k) % (MENDED ? 1000 : n)];  // <- wrap
    out[THREAD] = sum;
}

__global__ void common_value(const float* in, float* out, int n) {
    out[THREAD] = in[THREAD] * (MENDED ? n : sqrtf(n));  // <- common_value
}

#if MENDED
__global__ void repeated_load(const float* __restrict__ in, float* __restrict__ out, int n) {
#else
__global__ void repeated_load(const float* in, float* out, int n) {
#endif
    out[THREAD] = in[THREAD] + 1;
    out[THREAD + n] = in[THREAD] + 2;  // <- repeated_load
}

#if MENDED
__constant__ float weights[16];
#else
__device__ float weights[16];
#endif
__global__ void constant_table(const float* in, float* out, int n) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += weights[k % 16] * in[THREAD + k];  // <- constant_table
    out[THREAD] = sum;
}

// None of this is a fault: the doubles are meant, the table is read by each lane at its own place, and printf has
// its local memory.
__global__ void clean(const float* in, float* out, int n) {
    double sum = 0;
    for (int k = 0; k < n; ++k) sum += in[(THREAD + k) % 16] * 0.5;
    out[THREAD] = sum;
    if (sum < 0) printf("%f\n", in[threadIdx.x % 2]);
}
