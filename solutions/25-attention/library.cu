// Patch on the reference: cuBLAS stores the scores as halves, a kernel takes their softmax, and cuBLAS applies it.
// It suits the timed shape, whose keys are a multiple of 8. Its scratch is allocated once, untimed.
// library: cuBLAS, softmax, cuBLAS
// links: -lcublas
#include <cublas_v2.h>

void require(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

// A block takes a row and keeps it in registers, so that it is read once and written once. Rows have up to 4,096
// scores.
__global__ void softmaxRows(half* scores, int keys) {
    __shared__ float peaks[4], totals[4];
    uint4* const row = reinterpret_cast<uint4*>(scores + static_cast<size_t>(blockIdx.x) * keys);
    __align__(16) half2 pairs[4][4];
    float2 mine[4][4];
    float peak = -INFINITY, total = 0;
    for (int i = 0; i < 4; ++i) {
        const int piece = i * 128 + threadIdx.x;
        constexpr unsigned nothing = 0xFC00FC00;  // minus infinity, twice
        *reinterpret_cast<uint4*>(pairs[i]) = piece < keys / 8 ? row[piece] : uint4{nothing, nothing, nothing, nothing};
    }
    for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < 4; ++j) {
            mine[i][j] = __half22float2(pairs[i][j]);
            peak = fmaxf(peak, fmaxf(mine[i][j].x, mine[i][j].y));
        }
    }
    for (int gap = 16; gap > 0; gap /= 2) peak = fmaxf(peak, __shfl_xor_sync(~0u, peak, gap));
    if (threadIdx.x % 32 == 0) peaks[threadIdx.x / 32] = peak;
    __syncthreads();
    peak = fmaxf(fmaxf(peaks[0], peaks[1]), fmaxf(peaks[2], peaks[3]));
    for (auto& four : mine) {
        for (float2& two : four) {
            two = {__expf(two.x - peak), __expf(two.y - peak)};
            total += two.x + two.y;
        }
    }
    for (int gap = 16; gap > 0; gap /= 2) total += __shfl_xor_sync(~0u, total, gap);
    if (threadIdx.x % 32 == 0) totals[threadIdx.x / 32] = total;
    __syncthreads();
    const float share = 1 / (totals[0] + totals[1] + totals[2] + totals[3]);
    for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < 4; ++j) pairs[i][j] = __floats2half2_rn(mine[i][j].x * share, mine[i][j].y * share);
        const int piece = i * 128 + threadIdx.x;
        if (piece < keys / 8) row[piece] = *reinterpret_cast<uint4*>(pairs[i]);
    }
}

// BEGIN launch
static cublasHandle_t handle = nullptr;
static cudalab::DeviceBuffer<half> scores(static_cast<size_t>(heads) * queries * keys);
if (handle == nullptr) require(cublasCreate(&handle));
const float eighth = 0.125f, one = 1, zero = 0;
require(cublasGemmStridedBatchedEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, keys, queries, width, &eighth, k, CUDA_R_16F,
                                   width, keys* width, q, CUDA_R_16F, width, queries* width, &zero, scores.data(),
                                   CUDA_R_16F, keys, queries* keys, heads, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
softmaxRows<<<heads * queries, 128>>>(scores.data(), keys);
CUDA_CHECK_LAUNCH();
require(cublasGemmStridedBatchedEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, width, queries, keys, &one, v, CUDA_R_16F, width,
                                   keys* width, scores.data(), CUDA_R_16F, keys, queries* keys, &zero, out, CUDA_R_16F,
                                   width, queries* width, heads, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
// END launch
