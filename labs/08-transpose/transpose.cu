// Transposes a matrix on the GPU, directly and through shared memory, and times both.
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
    // TODO(naive): copy this thread's element, if there is one, to its mirrored place.
}

// Does the same. It is launched with a block for each tile of `in`: blockIdx.x counts tiles across, and y down.
__global__ void transposeTiled(const float* in, float* out, int rows, int columns) {
    // TODO(tiled): read the tile by rows into shared memory, then write its columns as rows of `out`.
}

// Has the device transpose `in` into `out`. Both are device pointers.
void launchTranspose(const float* in, float* out, int rows, int columns) {
    // TODO(launch): launch your faster kernel on a grid that covers the matrix.
}

// The rest of the program is given.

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
