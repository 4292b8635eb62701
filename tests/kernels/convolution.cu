#include <cstdio>
#include <vector>

#define MASK_RADIUS 2
#define MASK_DIM    (2 * MASK_RADIUS + 1)
#define DIV_UP(a, b) (((a) + (b) - 1) / (b))

__constant__ float c_mask[MASK_DIM][MASK_DIM];

/* 2D convolution of a greyscale image; the border pixels are repeated outwards. */
__global__ void convolve2D(const float *d_image, int width, int height, float *d_result) {
    int px = blockIdx.x * blockDim.x + threadIdx.x;
    int py = blockIdx.y * blockDim.y + threadIdx.y;
    if (px < width && py < height) {
        float value = 0.0f;
        for (int dy = -MASK_RADIUS; dy <= MASK_RADIUS; dy++) {
            int sy = min(max(py - dy, 0), height - 1);
            for (int dx = -MASK_RADIUS; dx <= MASK_RADIUS; dx++) {
                int sx = min(max(px - dx, 0), width - 1);
                value += c_mask[dy + MASK_RADIUS][dx + MASK_RADIUS] * d_image[sy * width + sx];
            }
        }
        d_result[py * width + px] = value;
    }
}

int main() {
    const int width = 1280, height = 720;
    const size_t imageBytes = sizeof(float) * width * height;
    std::vector<float> pixels(width * height, 100.0f);

    /* binomial blur, the weights add up to one */
    const float taps[MASK_DIM] = {1, 4, 6, 4, 1};
    float h_mask[MASK_DIM][MASK_DIM];
    for (int i = 0; i < MASK_DIM; i++)
        for (int j = 0; j < MASK_DIM; j++)
            h_mask[i][j] = taps[i] * taps[j] / 256.0f;
    cudaMemcpyToSymbol(c_mask, h_mask, sizeof h_mask);

    float *d_image, *d_result;
    cudaMalloc(&d_image, imageBytes);
    cudaMalloc(&d_result, imageBytes);
    cudaMemcpy(d_image, pixels.data(), imageBytes, cudaMemcpyHostToDevice);

    dim3 threadsPerBlock(32, 8);
    dim3 numBlocks(DIV_UP(width, 32), DIV_UP(height, 8));
    convolve2D<<<numBlocks, threadsPerBlock>>>(d_image, width, height, d_result);

    cudaError_t status = cudaMemcpy(pixels.data(), d_result, imageBytes, cudaMemcpyDeviceToHost);
    std::printf("%s, corner pixel %g\n", cudaGetErrorString(status), pixels[0]);
    cudaFree(d_image);
    cudaFree(d_result);
    return status != cudaSuccess;
}
