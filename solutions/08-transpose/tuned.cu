// transpose.cu at the speed of a copy. Only transposeWide and its launch differ.
//
// usage: transpose [rows columns]
#include <cstdio>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/demo.cuh>
#include <vector>

constexpr int tileSize = 32;  // a block of transposeTiled moves tileSize × tileSize elements
constexpr int blockRows = 8;  // with tileSize × blockRows threads

// `in` has `rows` rows of `columns` elements, and `out` has `columns` rows of `rows` elements.
// It is launched with a thread for each element of `in`, or more: x counts its columns, and y its rows.
__global__ void transposeNaive(const float* in, float* out, int rows, int columns) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && column < columns) out[column * rows + row] = in[row * columns + column];
}

// Does the same. It is launched with a block for each tile of `in`: blockIdx.x counts tiles across, and y down.
__global__ void transposeTiled(const float* in, float* out, int rows, int columns) {
    __shared__ float tile[tileSize][tileSize + 1];  // the spare column starts each row in another bank
    const int top = blockIdx.y * tileSize;
    const int left = blockIdx.x * tileSize;
    const int x = threadIdx.x;

    for (int y = threadIdx.y; y < tileSize; y += blockRows) {
        if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * columns + left + x];
    }
    __syncthreads();  // each thread goes on to write what others have read

    // In `out`, this tile starts at row `left` and column `top`. Neighbouring threads still take neighbouring columns.
    for (int y = threadIdx.y; y < tileSize; y += blockRows) {
        if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
    }
}

constexpr int wideSize = 64;  // of transposeWide's tile
constexpr int wideRows = 16;  // of threads in its block, which is a warp wide
constexpr int sector = 8;     // floats

// A wider tile reads and writes longer runs of memory, and the unrolled loops have all of a thread's loads in flight at
// once. blockIdx.x counts tiles down, so that the blocks which run together write whole rows of `out`.
//
// Writing part of a sector is slow. So if the rows of `out` start inside sectors, each run is moved back to where its
// sector starts, and the tile takes in `lead` more rows of `in` to have those elements.
template <int lead>
__global__ void __launch_bounds__(32 * wideRows)
    transposeWide(const float* __restrict__ in, float* __restrict__ out, int rows, int columns) {
    __shared__ float tile[lead + wideSize][wideSize + 1];
    const int top = blockIdx.x * wideSize - lead;
    const int left = blockIdx.y * wideSize;

#pragma unroll
    for (int down = 0; down < lead + wideSize; down += wideRows) {
        for (int across = 0; across < wideSize; across += 32) {
            const int y = down + threadIdx.y, x = across + threadIdx.x;
            const bool isInTile = down + wideRows <= lead + wideSize || y < lead + wideSize;
            const bool exists = isInTile && top + y >= 0 && top + y < rows && left + x < columns;
            const float value = exists ? in[(top + y) * columns + left + x] : 0;
            if (isInTile) tile[y][x] = value;
        }
    }
    __syncthreads();

#pragma unroll
    for (int down = 0; down < wideSize; down += wideRows) {
        const int y = down + threadIdx.y;
        const int rowStart = (left + y) * rows;
        const int skip = lead > 0 ? lead - rowStart % sector : 0;
        for (int across = 0; across < wideSize; across += 32) {
            const int x = skip + across + threadIdx.x;
            if (left + y < columns && top + x >= 0 && top + x < rows) out[rowStart + top + x] = tile[x][y];
        }
    }
}

// Has the device transpose `in` into `out`. Both are device pointers.
void launchTranspose(const float* in, float* out, int rows, int columns) {
    const int lead = rows % sector == 0 ? 0 : sector;
    const dim3 grid((rows + lead + wideSize - 1) / wideSize, (columns + wideSize - 1) / wideSize);
    const auto kernel = lead == 0 ? transposeWide<0> : transposeWide<sector>;
    kernel<<<grid, dim3(32, wideRows)>>>(in, out, rows, columns);
    CUDA_CHECK_LAUNCH();
}

int main(int argc, char** argv) try {
    const std::vector<int> sizes = cudalab::sizesFrom(argc, argv, {1000, 1500}, 16384, "transpose [rows columns]");
    const int rows = sizes[0], columns = sizes[1];

    const std::vector<float> matrix = cudalab::smallWholeNumbers(rows * columns);
    std::vector<float> expected(matrix.size());
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) expected[column * rows + row] = matrix[row * columns + column];
    }

    const cudalab::DeviceBuffer<float> onDevice(matrix);
    cudalab::Contest contest(expected, 2.0 * onDevice.bytes(), "GB/s");
    const float* const in = onDevice.data();
    float* const out = contest.result();

    const dim3 block(32, 8), grid((columns + 31) / 32, (rows + 7) / 8);
    contest.run("transposeNaive", [=] { transposeNaive<<<grid, block>>>(in, out, rows, columns); });
    contest.run("launchTranspose", [=] { launchTranspose(in, out, rows, columns); });
    return contest.exitStatus();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}
