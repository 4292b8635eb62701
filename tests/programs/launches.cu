// A program with one kernel for each thing that a capture has to cope with. Its argument chooses which is launched.
#include <cooperative_groups.h>

constexpr int n = 1 << 16;

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void scale(const float* in, float* out, float factor, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = in[i] * factor;
}

__constant__ float weights[4];
__device__ unsigned calls;
__device__ float table[n];
__global__ void variables(float* into_table) {
    const int i = thread_index();
    into_table[i] = table[i] + weights[i % 4];
    if (i == 0) ++calls;
}

__global__ void textures(cudaTextureObject_t linear, cudaTextureObject_t pitched, cudaTextureObject_t array,
                         cudaSurfaceObject_t surface) {
    const int x = threadIdx.x, y = blockIdx.x;
    const float sum = tex1Dfetch<float>(linear, y * 256 + x) + tex2D<float>(pitched, x, y) + tex2D<float>(array, x + 0.25f, y);
    surf2Dwrite(sum, surface, x * sizeof(float), y);
}

__global__ void sum(const float* in, float* total) { atomicAdd(&total[threadIdx.x % 8], in[thread_index()]); }

__global__ void compact(const float* in, int* kept, int* count) {
    if (in[thread_index()] > 1.5f) kept[atomicAdd(count, 1)] = thread_index();
}

__global__ void together(float* data) {
    const float last = data[(thread_index() + 256) % (gridDim.x * 256)];
    cooperative_groups::this_grid().sync();
    data[thread_index()] = last;
}

__global__ void clustered(float* out) {
#if __CUDA_ARCH__ >= 900
    out[thread_index()] = cooperative_groups::this_cluster().block_rank() + 1;
#endif
}

__global__ void stamp(unsigned long long* out) { asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(*out)); }

__global__ void slow(float* data, int rounds) {
    for (int round = 0; round < rounds; ++round) data[thread_index()] = sinf(data[thread_index()]) + 1;
}

#ifndef __CUDACC_RTC__
#include <csignal>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

cudaTextureObject_t texture_on(const cudaResourceDesc& resource, cudaTextureFilterMode filter = cudaFilterModePoint) {
    cudaTextureDesc sampling{};
    sampling.filterMode = filter;
    cudaTextureObject_t made = 0;
    cudaCreateTextureObject(&made, &resource, &sampling, nullptr);
    return made;
}

void launch_textures(float* in) {
    const auto format = cudaCreateChannelDesc<float>();
    cudaResourceDesc linear{cudaResourceTypeLinear}, pitched{cudaResourceTypePitch2D}, array{cudaResourceTypeArray};
    linear.res.linear = {in, format, n * sizeof(float)};
    pitched.res.pitch2D = {in, format, 256, 256, 256 * sizeof(float)};
    cudaResourceDesc target = array;
    cudaMallocArray(&array.res.array.array, &format, 256, 256);
    cudaMallocArray(&target.res.array.array, &format, 256, 256, cudaArraySurfaceLoadStore);
    cudaMemcpy2DToArray(array.res.array.array, 0, 0, in, 1024, 1024, 256, cudaMemcpyDeviceToDevice);
    for (int unused = 0; unused < 20; ++unused) texture_on(linear);
    cudaSurfaceObject_t surface = 0;
    cudaCreateSurfaceObject(&surface, &target);
    textures<<<256, 256>>>(texture_on(linear), texture_on(pitched), texture_on(array, cudaFilterModeLinear), surface);
}

void launch_in_graph(float* in, float* out) {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    scale<<<n / 256, 256, 0, stream>>>(in, out, 2, n);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph);
    for (int i = 0; i < 3; ++i) cudaGraphLaunch(executable, stream);
}

void launch_from_threads(float* out) {
    std::vector<std::thread> threads;
    for (int t = 0; t < 4; ++t)
        threads.emplace_back([=] {
            cudaStream_t stream;
            cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
            for (int i = 0; i < 200; ++i) slow<<<n / 1024, 256, 0, stream>>>(out + t * n / 4, 20);
        });
    for (std::thread& thread : threads) thread.join();
}

int main(int, char** argv) {
    const std::string what = argv[1];
    std::vector<float> values(n);
    for (int i = 0; i < n; ++i) values[i] = 1 + (i * 37 % 1001) / 1001.0f;
    float *in, *out;
    if (what == "pinned")
        cudaMallocHost(&in, n * sizeof(float));
    else if (what == "pool")
        cudaMallocAsync(&in, n * sizeof(float), nullptr);
    else
        cudaMalloc(&in, n * sizeof(float));
    cudaMalloc(&out, (n + 1) * sizeof(float));
    cudaMemcpy(in, values.data(), n * sizeof(float), cudaMemcpyDefault);
    cudaMemset(out, 0, (n + 1) * sizeof(float));

    if (what == "once" || what == "pinned" || what == "pool" || what == "crash") scale<<<n / 256, 256>>>(in, out, 3, n);
    for (int i = 0; what == "repeats" && i < 5; ++i) scale<<<n / 256, 256>>>(in, out, 3, n);
    for (int i = 0; what == "mixed" && i < 5; ++i) {
        scale<<<n / 256, 256>>>(in, out, 3, n);
        slow<<<n / 256, 256>>>(out, 2000);
    }
    if (what == "variables") {
        void* address;
        cudaMemcpyToSymbol(weights, values.data(), sizeof weights);
        cudaMemcpyToSymbol(table, values.data(), sizeof table);
        cudaGetSymbolAddress(&address, table);
        variables<<<n / 256, 256>>>(static_cast<float*>(address));
    }
    if (what == "textures") launch_textures(in);
    if (what == "sum") sum<<<n / 256, 256>>>(in, out);
    if (what == "compact") compact<<<n / 256, 256>>>(in, reinterpret_cast<int*>(out), reinterpret_cast<int*>(out + n));
    if (void* arguments[] = {&in}; what == "cooperative") cudaLaunchCooperativeKernel(together, 16, 256, arguments);
    if (what == "cluster") {
        cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
        cluster.val.clusterDim = {4, 1, 1};
        const cudaLaunchConfig_t config{n / 256, 256, 0, nullptr, &cluster, 1};
        cudaLaunchKernelEx(&config, clustered, out);
    }
    if (what == "clock") stamp<<<1, 1>>>(reinterpret_cast<unsigned long long*>(out));
    if (what == "graph") launch_in_graph(in, out);
    if (what == "threads") launch_from_threads(out);

    const cudaError_t status = cudaDeviceSynchronize();
    std::printf("%s\n", cudaGetErrorString(status == cudaSuccess ? cudaGetLastError() : status));
    if (what == "crash") std::raise(SIGKILL);
}
#endif
