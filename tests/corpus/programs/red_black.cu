// Relaxation in place: each launch writes one colour of a chessboard and reads the other.
#include "testbed.cuh"
__global__ void relax(unsigned char* grid, int side, int colour) {
    int x = globalIndex(), y = blockIdx.y * blockDim.y + threadIdx.y, i = y * side + x;
    if (x < 1 || y < 1 || x >= side - 1 || y >= side - 1 || (x + y) % 2 != colour) return;
    grid[i] = (grid[i - 1] + grid[i + 1] + grid[i - side] + grid[i + side]) / 4;
}
int main() {
    Array<unsigned char> grid(randomNumbers(45 * 45, 256));
    for (int i = 0; i < 6; ++i) relax<<<dim3(3, 6), dim3(16, 8)>>>(grid, 45, i % 2);
    grid.show("grid");
}
