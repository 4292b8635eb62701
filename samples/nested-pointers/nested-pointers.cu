// Charged particles swing in a trap. The kernel is given one pointer, and finds everything through it.

#ifndef HOIST
#define HOIST 0
#endif

struct Species {
    float* position;
    float* velocity;
    float stiffness;
    int count;
};

struct Trap {
    Species* species;
    float time_step;
};

__global__ void push(const Trap* trap, int steps) {
    const Species& species = trap->species[blockIdx.y];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= species.count) return;
#if HOIST
    const float stiffness = species.stiffness, time_step = trap->time_step;
    float x = species.position[i], v = species.velocity[i];
    for (int step = 0; step < steps; ++step) {
        v -= stiffness * x * time_step;
        x += v * time_step;
    }
    species.position[i] = x;
    species.velocity[i] = v;
#else
    // Any of these stores might change any of these floats, so each is loaded again.
    for (int step = 0; step < steps; ++step) {
        species.velocity[i] -= species.stiffness * species.position[i] * trap->time_step;
        species.position[i] += species.velocity[i] * trap->time_step;
    }
#endif
}

#ifndef __CUDACC_RTC__  // NVRTC compiles no host code
#include <cstdio>
#include <vector>

template <class T>
T* to_device(const std::vector<T>& values) {
    T* copy = nullptr;
    cudaMalloc(&copy, values.size() * sizeof(T));
    cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return copy;
}

int main() {
    const int most = 1 << 20;
    std::vector<Species> species;
    for (int count : {most, most / 2, most / 8}) {
        std::vector<float> position(count), velocity(count);
        for (int i = 0; i < count; ++i) position[i] = 1 + static_cast<float>(i) / count;
        species.push_back({to_device(position), to_device(velocity), 1.0f + species.size(), count});
    }
    const Trap* trap = to_device(std::vector<Trap>{{to_device(species), 0.01f}});

    const dim3 block(256), grid(most / block.x, 3);
    for (int frame = 0; frame < 10; ++frame) push<<<grid, block>>>(trap, 100);

    float first = 0;
    const cudaError_t status = cudaMemcpy(&first, species[0].position, sizeof first, cudaMemcpyDeviceToHost);
    if (status != cudaSuccess) return std::printf("%s\n", cudaGetErrorString(status)), 1;
    std::printf("The first particle ends at %.3f.\n", first);
}
#endif
