#include <iostream>
#include <vector>
using namespace std;

// R = P * Q, where P is h x inner and Q is inner x w
template <int TS>
__global__ void matMulTiled(float* P, float* Q, float* R, int h, int inner, int w)
{
    __shared__ float pTile[TS][TS];
    __shared__ float qTile[TS][TS];

    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y*TS + ty;
    int col = blockIdx.x*TS + tx;
    float dot = 0;

    for(int base = 0; base < inner; base += TS){
        // anything past the edge counts as zero
        pTile[ty][tx] = (row < h && base+tx < inner) ? P[row*inner + base+tx] : 0;
        qTile[ty][tx] = (base+ty < inner && col < w) ? Q[(base+ty)*w + col] : 0;
        __syncthreads();
        #pragma unroll
        for(int k = 0; k < TS; k++) dot += pTile[ty][k] * qTile[k][tx];
        __syncthreads();
    }
    if(row < h && col < w) R[row*w + col] = dot;
}

int main()
{
    int h = 600, inner = 450, w = 800;
    vector<float> p(h*inner, 2.0f), q(inner*w, 0.5f), r(h*w);

    float *dP, *dQ, *dR;
    cudaMalloc(&dP, p.size()*sizeof(float));
    cudaMalloc(&dQ, q.size()*sizeof(float));
    cudaMalloc(&dR, r.size()*sizeof(float));
    cudaMemcpy(dP, p.data(), p.size()*sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(dQ, q.data(), q.size()*sizeof(float), cudaMemcpyHostToDevice);

    matMulTiled<16><<< dim3((w+15)/16, (h+15)/16), dim3(16, 16) >>>(dP, dQ, dR, h, inner, w);

    cudaMemcpy(r.data(), dR, r.size()*sizeof(float), cudaMemcpyDeviceToHost);
    cout << "last entry = " << r.back() << " (should be " << inner << ")" << endl;
    cudaFree(dP); cudaFree(dQ); cudaFree(dR);
    return 0;
}
