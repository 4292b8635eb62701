#include "engine/source/completion.hpp"

#include <set>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

constexpr std::string_view built_ins =
    "threadIdx blockIdx blockDim gridDim warpSize __global__ __device__ __host__ __shared__ __constant__ "
    "__restrict__ __forceinline__ __noinline__ __launch_bounds__ __maxnreg__ __grid_constant__ __cluster_dims__ "
    "__align__ __syncthreads __syncthreads_count __syncthreads_and __syncthreads_or __syncwarp __threadfence "
    "__threadfence_block __threadfence_system __activemask __ballot_sync __all_sync __any_sync __match_any_sync "
    "__match_all_sync __shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __reduce_add_sync "
    "__reduce_min_sync __reduce_max_sync atomicAdd atomicSub atomicExch atomicMin atomicMax atomicInc atomicDec "
    "atomicCAS atomicAnd atomicOr atomicXor __ldg __ldca __ldcg __ldcs __ldlu __ldcv __stwb __stcg __stcs __stwt "
    "__popc __popcll __clz __clzll __ffs __ffsll __brev __byte_perm __funnelshift_l __funnelshift_r __mulhi "
    "__umulhi __dp4a __expf __exp10f __logf __log2f __log10f __powf __sinf __cosf __sincosf __tanf __fdividef "
    "__frcp_rn __fsqrt_rn __frsqrt_rn __fmaf_rn __fadd_rn __fmul_rn __saturatef __float_as_int __int_as_float "
    "__float_as_uint __uint_as_float __float2half __half2float __float2bfloat16 __bfloat162float __hadd2 __hmul2 "
    "__hfma2 __half __half2 __nv_bfloat16 __nanosleep __trap __builtin_assume __builtin_assume_aligned "
    "__pipeline_memcpy_async __pipeline_commit __pipeline_wait_prior clock64 fmaf fminf fmaxf fabsf sqrtf rsqrtf "
    "expf exp2f logf log2f powf sinf cosf sincosf tanhf erff floorf ceilf float2 float3 float4 double2 int2 int3 int4 "
    "uint2 uint3 uint4 half2 dim3 make_float2 make_float3 make_float4 make_double2 make_int2 make_int4 make_uint2 "
    "make_uint4 tex1Dfetch tex2D tex3D cudaTextureObject_t cooperative_groups printf";

}  // namespace

std::vector<std::string> completions_for(std::string_view text, std::string_view prefix) {
    constexpr std::size_t most = 200;
    std::vector<std::string> names;
    std::set<std::string_view> seen{prefix};
    for (const std::string_view words : {text, built_ins})
        for (auto at = words.find(prefix); at < words.size() && names.size() < most; at = words.find(prefix, at + 1)) {
            if (at > 0 && is_identifier_char(words[at - 1])) continue;
            std::size_t end = at;
            while (end < words.size() && is_identifier_char(words[end])) ++end;
            if (const auto name = words.substr(at, end - at); is_identifier(name) && seen.insert(name).second)
                names.emplace_back(name);
        }
    return names;
}

}  // namespace spillway
