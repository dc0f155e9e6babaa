#define BUG 1  // out-of-bounds: a tensor-core tile is stored to a matrix of fewer than 16 rows
#include <mma.h>
namespace wmma = nvcuda::wmma;
__global__ void clear(float* c) {
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> tile;
    wmma::fill_fragment(tile, 0);
    wmma::store_matrix_sync(c, tile, 16, wmma::mem_row_major);  // HERE
}
int main() {
    float* c;
    cudaMalloc(&c, (BUG ? 12 : 16) * 16 * sizeof(float));
    clear<<<1, 32>>>(c);
    cudaDeviceSynchronize();
    cudaFree(c);
}
