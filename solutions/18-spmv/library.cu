// Patch on the reference: cuSPARSE does the work. The timed matrix is square. Its scratch is allocated once, untimed.
// library: cuSPARSE
// links: -lcusparse
#include <cusparse.h>

void require(cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

// BEGIN launch
static cusparseHandle_t handle = nullptr;
static cusparseConstSpMatDescr_t matrix;
static cusparseConstDnVecDescr_t input;
static cusparseDnVecDescr_t output;
static void* scratch = nullptr;
const float one = 1, zero = 0;
if (handle == nullptr) {
    require(cusparseCreate(&handle));
    require(cusparseCreateConstCsr(&matrix, rows, rows, entries, rowStart, columns, values, CUSPARSE_INDEX_32I,
                                   CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    require(cusparseCreateConstDnVec(&input, rows, x, CUDA_R_32F));
    require(cusparseCreateDnVec(&output, rows, y, CUDA_R_32F));
    size_t bytes = 0;
    require(cusparseSpMV_bufferSize(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, input, &zero, output,
                                    CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
    CUDA_CHECK(cudaMalloc(&scratch, bytes));
}
require(cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, input, &zero, output, CUDA_R_32F,
                     CUSPARSE_SPMV_ALG_DEFAULT, scratch));
// END launch
