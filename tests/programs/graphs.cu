// Kernels in graphs that are built by hand. Each prints what its last launch leaves.
#include <cstdio>
#include <string>

__global__ void fill(float* x, float value) { x[blockIdx.x * blockDim.x + threadIdx.x] = value; }
__global__ void work(const float* x, float* y, int steps) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = x[i];
    for (int k = 0; k < steps; ++k) v = v * 0.5f + x[i];
    y[i] = v;
}

constexpr int n = 1 << 20;

cudaKernelNodeParams call_of(const void* kernel, void** arguments) {
    return {const_cast<void*>(kernel), dim3(n / 256), dim3(256), 0, arguments, nullptr};
}

int main(int, char** argv) {
    const std::string what = argv[1];
    float *x, *y;
    cudaMalloc(&x, n * sizeof(float));
    cudaMalloc(&y, 2 * n * sizeof(float));
    float* beside = y + n;
    float value = 1;
    int steps = 4000;
    cudaGraph_t graph, inner;
    cudaGraphExec_t executable;
    cudaGraphNode_t allocation, first, node, other;
    cudaGraphCreate(&graph, 0);
    if (what == "owned") {
        cudaMemAllocNodeParams memory{};
        memory.bytesize = n * sizeof(float);
        memory.poolProps.allocType = cudaMemAllocationTypePinned;
        memory.poolProps.location = {cudaMemLocationTypeDevice, 0};
        cudaGraphAddMemAllocNode(&allocation, graph, nullptr, 0, &memory);
        x = static_cast<float*>(memory.dptr);
    }
    void* filling[] = {&x, &value};
    void* working[] = {&x, &y, &steps};
    void* filling_beside[] = {&beside, &value};
    const cudaKernelNodeParams fills = call_of((const void*)fill, filling);
    const cudaKernelNodeParams works = call_of((const void*)work, working);
    const cudaKernelNodeParams fills_beside = call_of((const void*)fill, filling_beside);
    cudaGraphAddKernelNode(&first, graph, &allocation, what == "owned" ? 1 : 0, &fills);
    if (what == "child") {
        cudaGraphCreate(&inner, 0);
        cudaGraphAddKernelNode(&other, inner, nullptr, 0, &works);
        cudaGraphAddChildGraphNode(&node, graph, &first, 1, inner);
    } else {
        cudaGraphAddKernelNode(&node, graph, &first, 1, &works);
    }
    if (what == "branches") cudaGraphAddKernelNode(&other, graph, &first, 1, &fills_beside);
    static float copied;
    if (what == "pageable") cudaGraphAddMemcpyNode1D(&other, graph, &node, 1, &copied, y, sizeof copied, cudaMemcpyDeviceToHost);
    if (what == "owned") cudaGraphAddMemFreeNode(&other, graph, &node, 1, x);

    size_t nodes_before = 0, nodes_after = 0;
    cudaGraphGetNodes(graph, nullptr, &nodes_before);
    cudaGraphInstantiate(&executable, graph, what == "device" ? cudaGraphInstantiateFlagDeviceLaunch : 0);
    cudaGraphGetNodes(graph, nullptr, &nodes_after);
    for (int launch = 0; launch < 4; ++launch) {
        value = launch + 1;
        if (what != "device" && what != "owned") cudaGraphExecKernelNodeSetParams(executable, first, &fills);
        if (what == "branches") cudaGraphExecKernelNodeSetParams(executable, other, &fills_beside);
        steps += 1000;
        if (what == "arguments") cudaGraphExecKernelNodeSetParams(executable, node, &works);
        cudaGraphLaunch(executable, nullptr);
    }
    cudaMemcpy(&value, y, sizeof value, cudaMemcpyDeviceToHost);
    std::printf("%s, y = %g, %d nodes added\n", cudaGetErrorString(cudaGetLastError()), value, int(nodes_after - nodes_before));
}
