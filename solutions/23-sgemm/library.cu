// Patch on the reference: cuBLAS does the work. It stores columns first, so it is asked for bᵀ × aᵀ, which is cᵀ.
// library: cuBLAS
// links: -lcublas
#include <cublas_v2.h>

// BEGIN launch
static cublasHandle_t handle = nullptr;
const float one = 1, zero = 0;
cublasStatus_t status = handle == nullptr ? cublasCreate(&handle) : CUBLAS_STATUS_SUCCESS;
if (status == CUBLAS_STATUS_SUCCESS) {
    status = cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero, c, n);
}
if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
// END launch
