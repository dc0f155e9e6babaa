// Sparse matrix times vector on rows of uneven length, by a thread a row and by a warp a row.
#include "testbed.cuh"
template <int Lanes>
__global__ void spmv(const int* starts, const int* columns, const float* values, const float* x, float* y, int rows) {
    int row = globalIndex() / Lanes, lane = globalIndex() % Lanes;
    if (row >= rows) return;
    float total = 0;
    for (int i = starts[row] + lane; i < starts[row + 1]; i += Lanes) total += values[i] * __ldg(&x[columns[i]]);
    for (int k = Lanes / 2; k > 0; k /= 2) total += __shfl_down_sync(~0u, total, k);
    if (lane == 0) y[row] = total;
}
int main() {
    const int rows = 101;
    std::vector<unsigned> ends{0};
    for (unsigned length : randomNumbers(rows, 70)) ends.push_back(ends.back() + length);
    Array<int> starts(ends), columns(randomNumbers(ends.back(), 200));
    Array<float> values(randomNumbers(ends.back(), 10)), x(randomNumbers(200, 10)), y(rows), z(rows);
    spmv<1><<<2, 64>>>(starts, columns, values, x, y, rows);
    spmv<32><<<26, 128>>>(starts, columns, values, x, z, rows);
    y.show("thread a row");
    z.show("warp a row");
}
