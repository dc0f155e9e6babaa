// A seven-point stencil on a 3-D grid of 3-D blocks, with two buffers that swap roles.
#include <utility>
#include "testbed.cuh"
constexpr int nx = 19, ny = 13, nz = 11;
__global__ void step(const double* in, double* out) {
    int x = globalIndex(), y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= nx || y >= ny || z >= nz) return;
    int i = (z * ny + y) * nx + x;
    bool edge = x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1;
    out[i] = edge ? in[i] : (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - nx * ny] + in[i + nx * ny]) / 6;
}
int main() {
    Array<double> a(randomNumbers(nx * ny * nz, 100)), b(nx * ny * nz);
    for (int i = 0; i < 6; ++i, std::swap(a.data, b.data)) step<<<dim3(4, 5, 4), dim3(5, 3, 3)>>>(a, b);
    a.show("heat");
}
