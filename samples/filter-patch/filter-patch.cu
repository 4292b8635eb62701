// A filter as it is first written, with a program around it. Press Optimize.
__global__ void filter(float* out, const float* in, const float* taps, int tap_count, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    out[i] = 0;
    for (int t = 0; t < tap_count; ++t) out[i] += taps[t] * in[i + t];
}

#ifndef __CUDACC_RTC__  // NVRTC compiles only device code
#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int argc, char** argv) {
    const int n = argc > 1 ? atoi(argv[1]) : 1 << 22;
    const int tap_count = argc > 2 ? atoi(argv[2]) : 16;
    std::vector<float> in(n + tap_count), taps(tap_count), out(n);
    for (int i = 0; i < n + tap_count; ++i) in[i] = i % 17;
    for (int t = 0; t < tap_count; ++t) taps[t] = t % 3 + 1;

    float *d_in, *d_taps, *d_out;
    cudaMalloc(&d_in, in.size() * sizeof(float));
    cudaMalloc(&d_taps, taps.size() * sizeof(float));
    cudaMalloc(&d_out, out.size() * sizeof(float));
    cudaMemcpy(d_in, in.data(), in.size() * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(d_taps, taps.data(), taps.size() * sizeof(float), cudaMemcpyHostToDevice);
    for (int step = 0; step < 20; ++step) filter<<<(n + 255) / 256, 256>>>(d_out, d_in, d_taps, tap_count, n);
    cudaMemcpy(out.data(), d_out, out.size() * sizeof(float), cudaMemcpyDeviceToHost);

    int wrong = 0;
    for (int i = 0; i < n; ++i) {
        float sum = 0;
        for (int t = 0; t < tap_count; ++t) sum += taps[t] * in[i + t];
        wrong += out[i] != sum;
    }
    puts(wrong == 0 ? "PASS" : "FAIL");
    return wrong != 0;
}
#endif
