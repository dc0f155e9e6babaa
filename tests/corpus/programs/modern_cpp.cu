// Lambdas as kernel arguments, variadic kernels, a large struct by value, libcu++ types and iostream.
// nvcc: --extended-lambda
#include <cuda/std/array>
#include <cuda/std/complex>
#include <cuda/std/optional>
#include <cuda/std/tuple>
#include <iostream>
#include "testbed.cuh"
namespace course::kernels {
template <class Body, class... Arguments>
__global__ void forEach(int n, Body body, Arguments... arguments) {
    if (globalIndex() < n) body(globalIndex(), arguments...);
}
}  // namespace course::kernels
using Table = cuda::std::array<int, 900>;
__global__ void lookUp(const __grid_constant__ Table table, int* data) {
    data[threadIdx.x] += table[data[threadIdx.x] % 900];
}
__device__ cuda::std::optional<cuda::std::tuple<int, char>> divided(int value, int by) {
    if (by == 0) return {};
    return cuda::std::tuple<int, char>(value / by, value % by);
}
int main() {
    Array<int> data(randomNumbers(100, 1000));
    int* values = data;
    course::kernels::forEach<<<4, 32>>>(
        100,
        [=] __device__(int i, char by, double shift) {
            cuda::std::complex<double> z(i, shift);
            if (auto result = divided(values[i], i % by)) {
                auto [quotient, rest] = *result;
                values[i] = quotient + rest + int((z * z).imag());
            }
        },
        char(5), 1.5);
    Table table;
    for (int i = 0; i < 900; ++i) table[i] = i * i;
    lookUp<<<1, 100>>>(table, data);
    std::cout << "first " << data.read()[0] << std::endl;
    data.show("data");
}
