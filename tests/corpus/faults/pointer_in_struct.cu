#define BUG 1  // out-of-bounds: the array is reached through a struct, in an inlined member function
struct Matrix {
    float* cells;
    int rows, columns;
    __device__ void set(int row, int column, float value) {
        cells[row * columns + column] = value;  // HERE
    }
};
__global__ void lastRow(Matrix m) {
    m.set(BUG ? m.rows : m.rows - 1, threadIdx.x, 1);  // HERE
}
int main() {
    float* cells;
    cudaMalloc(&cells, 5 * 32 * sizeof(float));
    lastRow<<<1, 32>>>({cells, 5, 32});
    cudaDeviceSynchronize();
    cudaFree(cells);
}
