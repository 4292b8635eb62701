// Launches whose replay needs more than their arguments. The program's argument chooses one.
#include <string>

__global__ void gather(const float* table, const int* index, float* out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = table[index[i]];
}

__global__ void fill(float* out, float value) { out[threadIdx.x] = value; }
__global__ void fill(int* out, long long value) { out[threadIdx.x] = value + 1; }

// Its last thread reads one element too many, and throws it away.
__global__ void differences(const float* in, float* out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const float next = static_cast<const volatile float*>(in)[i + 1];
    out[i] = i + 1 < n ? next - in[i] : 0;
}

__global__ void rectify(const float* in, const int* keys, float* out, float factor, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = fmaxf(in[i], 0) * factor + keys[i];
}

__global__ void reverse(const float* in, float* out) {
    __shared__ float tile[64];
    tile[threadIdx.x] = in[blockIdx.x * 64 + threadIdx.x];
    __syncthreads();
    if (threadIdx.x >= 32) __nanosleep(20000);
    if (threadIdx.x >= 32) out[blockIdx.x * 64 + threadIdx.x] = tile[63 - threadIdx.x];
}

int main(int, char** argv) {
    const std::string what = argv[1];
    const int n = 1 << 16;
    float *in, *out;
    int* keys;
    cudaMalloc(&in, n * sizeof(float));
    cudaMalloc(&keys, n * sizeof(int));
    cudaMalloc(&out, n * sizeof(float));
    cudaMemset(in, 0x3f, n * sizeof(float));
    cudaMemset(keys, 0, n * sizeof(int));
    cudaMemset(out, 0, n * sizeof(float));

    cudaStream_t stream;
    cudaStreamCreate(&stream);
    if (what == "persisting") {
        cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 4 << 20);
        cudaStreamAttrValue value{};
        value.accessPolicyWindow = {in, n * sizeof(float), 1, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
        cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value);
    }
    cudaDeviceSynchronize();
    for (int repeat = 0; repeat < 12; ++repeat) {
        if (what == "persisting" || what == "short") gather<<<n / 256, 256, 0, stream>>>(in, keys, out, n);
        if (what == "overload") fill<<<1, 32>>>(keys, 4LL);
        if (what == "overrun") differences<<<n / 256, 256>>>(in, out, n);
        if (what == "constants") rectify<<<n / 256, 256>>>(in, keys, out, 1, n);
        if (what == "barrier") reverse<<<n / 64, 64>>>(in, out);
    }
    return cudaDeviceSynchronize() != cudaSuccess;
}
