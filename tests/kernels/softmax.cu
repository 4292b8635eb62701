// softmax over the last dim of a (batch, vocab) tensor, one block per row
namespace ops {

constexpr int NUM_WARPS = 4;
constexpr int BLOCK = NUM_WARPS * 32;

struct MaxOp { __device__ float operator()(float a, float b) const { return fmaxf(a, b); } };
struct AddOp { __device__ float operator()(float a, float b) const { return a + b; } };

// every thread gets the result back
template <class Op>
__device__ __forceinline__ float all_reduce(float v, Op op) {
    __shared__ float per_warp[NUM_WARPS];
    for (int m = 16; m; m /= 2) v = op(v, __shfl_xor_sync(0xffffffffu, v, m));
    if (threadIdx.x % 32 == 0) per_warp[threadIdx.x / 32] = v;
    __syncthreads();
    v = per_warp[0];
    for (int w = 1; w < NUM_WARPS; w++) v = op(v, per_warp[w]);
    __syncthreads();
    return v;
}

__global__ void __launch_bounds__(BLOCK)
softmax_fwd(float* __restrict__ probs, const float* __restrict__ logits, int vocab) {
    logits += (size_t)blockIdx.x * vocab;
    probs += (size_t)blockIdx.x * vocab;

    float top = logits[0];
    for (int c = threadIdx.x; c < vocab; c += BLOCK) top = fmaxf(top, logits[c]);
    top = all_reduce(top, MaxOp{});

    float denom = 0.f;
    for (int c = threadIdx.x; c < vocab; c += BLOCK) denom += expf(logits[c] - top);
    denom = all_reduce(denom, AddOp{});

    for (int c = threadIdx.x; c < vocab; c += BLOCK) probs[c] = expf(logits[c] - top) / denom;
}

}  // namespace ops
