// Patch on the reference: cuBLAS does the work. It stores columns first, so it is asked for bᵀ × aᵀ, which is cᵀ.
// library: cuBLAS
// links: -lcublas
#include <cublas_v2.h>

// BEGIN launch
static cublasHandle_t handle = nullptr;
const float one = 1, zero = 0;
cublasStatus_t status = handle == nullptr ? cublasCreate(&handle) : CUBLAS_STATUS_SUCCESS;
if (status == CUBLAS_STATUS_SUCCESS) {
    status = cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, CUDA_R_16F, n, a, CUDA_R_16F, k, &zero, c,
                          CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}
if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
// END launch
