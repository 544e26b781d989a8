// Kernels for CUDA and HIP. Each macro makes one change that a pull request might make;
// tests/builds/rebuild compiles them.
#ifdef __HIP__ // without HIP's headers, so that clang alone builds it
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __constant__ __attribute__((constant))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define __syncthreads() __builtin_amdgcn_s_barrier()
#define THREAD __builtin_amdgcn_workitem_id_x()
typedef float float4 __attribute__((ext_vector_type(4)));
extern "C" int hipLaunchKernel(const void *, struct dim3, struct dim3, void **, unsigned long, void *);
struct dim3 {
    unsigned x, y, z;
};
#else
#define THREAD threadIdx.x
#endif

#ifdef MOVED // another kernel and its variables come first
__constant__ float offsets[12];
__device__ int visits[64];
__global__ void count_visits(int *out) {
    out[THREAD] = visits[THREAD]++ + (int)offsets[5];
}
#endif

// Keeps TAPS partial sums in registers.
#define THREADS 512
#if defined SPILL
#define TAPS 280
#elif defined REGISTERS
#define TAPS 100
#elif defined MORE_TAPS
#define TAPS 10
#else
#define TAPS 8
#endif
__global__ void __launch_bounds__(THREADS) correlate(const float *signal, float *sums, int length) {
    float partial[TAPS] = {};
#pragma unroll 1
    for (int at = THREAD; at < length; at += THREADS)
#pragma unroll
        for (int tap = 0; tap < TAPS; tap++)
            partial[tap] = partial[tap] * partial[(tap + 1) % TAPS] + signal[at];
#pragma unroll
    for (int tap = 0; tap < TAPS; tap++)
        sums[tap * THREADS + THREAD] = partial[tap];
}

__global__ void copy_rows(const float *from, float *to) {
#ifdef NARROW
    for (int part = 0; part < 4; part++)
        to[4 * THREAD + part] = from[4 * THREAD + part];
#else
    ((float4 *)to)[THREAD] = ((const float4 *)from)[THREAD];
#endif
}

__constant__ float gains[4];
__device__ float floor_level;

__device__ __attribute__((noinline)) float soften(float x) {
#ifdef CALLEE
    return x * x + 2.0f;
#else
    return x * x + 1.0f;
#endif
}

#ifdef RENAMED
__global__ void decay(float *level, int unused) {
#else
__global__ void decay(float *level) {
#endif
#ifdef FP64
    level[THREAD] = 0.99 * soften(level[THREAD]) * gains[2] + floor_level;
#else
    level[THREAD] = 0.99f * soften(level[THREAD]) * gains[2] + floor_level;
#endif
}

#ifdef SHARED
#define STAGES 40
#else
#define STAGES 2
#endif
__global__ void reverse_tiles(float *tiles, int stage) {
    __shared__ float staged[STAGES * 256];
    staged[stage * 256 + THREAD] = tiles[THREAD];
    __syncthreads();
    tiles[THREAD] = staged[stage * 256 + 255 - THREAD];
}

// Its array lives in scratch memory in every version, and that is no spill.
__global__ void permute(const int *order, int *out) {
    int seen[96];
#pragma unroll 1
    for (int i = 0; i < 96; i++)
        seen[order[i]] = i;
    out[THREAD] = seen[order[THREAD]];
}

__global__ void multiply_tiles(const float *a, const float *b, float *c) {
    float x = a[THREAD], y = b[THREAD];
#if defined NO_TENSOR || defined __gfx1100__ || (defined __HIP__ && !defined __HIP_DEVICE_COMPILE__)
    c[THREAD] = x * y;
#elif defined __HIP__
    c[THREAD] = __builtin_amdgcn_mfma_f32_16x16x4f32(x, y, (float4){}, 0, 0, 0)[0];
#else
    float sum[4] = {};
    asm("mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%4}, {%5}, {%0,%1,%2,%3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(__float_as_uint(x)), "r"(__float_as_uint(y)));
    c[THREAD] = sum[0];
#endif
}
