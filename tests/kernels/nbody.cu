// All-pairs gravity with G = 1. A body is (x, y, z, mass).

#define CHUNK 128 // must equal blockDim.x

using Body = float4;

struct SimParams
{
    int   numBodies;
    float dt;
    float softeningSq; // > 0, which also makes the self term vanish
};

static __device__ inline void AddPull(float3& acc, const Body& me, const Body& other, float eps2)
{
    const float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
    const float invR = rsqrtf(dx * dx + dy * dy + dz * dz + eps2);
    const float s = other.w * invR * invR * invR;
    acc.x += s * dx;
    acc.y += s * dy;
    acc.z += s * dz;
}

__global__ void AdvanceBodies(const Body* pOld, Body* pNew, float4* pVel, SimParams params)
{
    __shared__ Body s_cache[CHUNK];

    const int id = blockIdx.x * CHUNK + threadIdx.x;
    const bool bActive = id < params.numBodies;
    const Body me = bActive ? pOld[id] : make_float4(0.f, 0.f, 0.f, 0.f);
    float3 acc = { 0.f, 0.f, 0.f };

    for (int start = 0; start < params.numBodies; start += CHUNK)
    {
        const int count = min(CHUNK, params.numBodies - start);
        if (threadIdx.x < count)
            s_cache[threadIdx.x] = pOld[start + threadIdx.x];
        __syncthreads();

        for (int j = 0; j < count; ++j)
            AddPull(acc, me, s_cache[j], params.softeningSq);
        __syncthreads();
    }

    if (bActive)
    {
        const float dt = params.dt;
        float4 v = pVel[id];
        v.x += acc.x * dt;
        v.y += acc.y * dt;
        v.z += acc.z * dt;
        pVel[id] = v;
        pNew[id] = make_float4(me.x + v.x * dt, me.y + v.y * dt, me.z + v.z * dt, me.w);
    }
}
