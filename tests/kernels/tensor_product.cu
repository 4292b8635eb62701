#include <cuda_fp16.h>
#include <mma.h>

namespace wm = nvcuda::wmma;

static constexpr int FRAG = 16;

/// C (MxN, fp32) = A (MxK, fp16) * B (KxN, fp16), all row-major.
/// M, N and K must be multiples of 16.
/// A warp owns one 16x16 piece of C; use blocks of (32, warps).
__global__ void hgemmTensorCore(const half *A, const half *B, float *C,
                                int M, int N, int K)
{
    const int top  = (blockIdx.y * blockDim.y + threadIdx.y) * FRAG;
    const int left = blockIdx.x * FRAG;
    if (top >= M || left >= N)
        return; // the whole warp leaves together

    wm::fragment<wm::matrix_a, FRAG, FRAG, FRAG, half, wm::row_major> fa;
    wm::fragment<wm::matrix_b, FRAG, FRAG, FRAG, half, wm::row_major> fb;
    wm::fragment<wm::accumulator, FRAG, FRAG, FRAG, float> total;
    wm::fill_fragment(total, 0.0f);

    for (int k = 0; k < K; k += FRAG)
    {
        wm::load_matrix_sync(fa, A + top * K + k, K);
        wm::load_matrix_sync(fb, B + k * N + left, N);
        wm::mma_sync(total, fa, fb, total);
    }

    wm::store_matrix_sync(C + top * N + left, total, N, wm::mem_row_major);
}
