// Multiplies a sparse matrix by a vector, with a thread for each row and with a warp for each, and times both.
//
// usage: spmv [rows longestRow]
#include <cstdio>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/demo.cuh>
#include <vector>

constexpr int lanes = 32;                  // threads in a warp
constexpr unsigned allLanes = 0xFFFFFFFF;  // the mask that names them all

// Sets y to the matrix times x. Row r has the entries from rowStart[r] up to, but not including, rowStart[r + 1].
// It is launched with a thread for each row, or more.
__global__ void spmvByThreads(const int* rowStart, const int* columns, const float* values, const float* x, float* y,
                              int rows) {
    // TODO(threads): add up this thread's row.
}

// Does the same. It is launched with a warp for each row, or more, in blocks of whole warps.
__global__ void spmvByWarps(const int* rowStart, const int* columns, const float* values, const float* x, float* y,
                            int rows) {
    // TODO(warps): let the lanes take turns along this warp's row, and then add up their sums.
}

// Has the device set y to the matrix times x. All are device pointers, and `entries` equals rowStart[rows].
void launchSpmv(const int* rowStart, const int* columns, const float* values, const float* x, float* y, int rows,
                int entries) {
    // TODO(launch): launch the kernel that copes with long rows, on a grid that covers y.
}

// The rest of the program is given.

int main(int argc, char** argv) try {
    const std::vector<int> sizes = cudalab::sizesFrom(argc, argv, {5000, 4000}, 100000, "spmv [rows longestRow]");
    const int rows = sizes[0], longestRow = sizes[1];

    // As with the links between web pages, most rows are short and a few are very long.
    std::vector<int> hostStart{0}, hostColumns;
    for (int row = 0; row < rows; ++row) {
        for (long i = longestRow / (1 + lrand48() % 500); i > 0; --i) hostColumns.push_back(lrand48() % rows);
        hostStart.push_back(static_cast<int>(hostColumns.size()));
    }
    const int entries = hostStart.back();
    const std::vector<float> hostValues = cudalab::smallWholeNumbers(entries), hostX = cudalab::smallWholeNumbers(rows);
    std::vector<float> expected(rows);
    for (int row = 0; row < rows; ++row) {
        for (int j = hostStart[row]; j < hostStart[row + 1]; ++j)
            expected[row] += hostValues[j] * hostX[hostColumns[j]];
    }

    const cudalab::DeviceBuffer<int> rowStart(hostStart), columns(hostColumns);
    const cudalab::DeviceBuffer<float> values(hostValues), x(hostX);
    cudalab::Contest contest(expected, 8.0 * entries + 12.0 * rows, "GB/s");
    float* const y = contest.result();
    contest.run("spmvByThreads", [&] {
        spmvByThreads<<<(rows + 127) / 128, 128>>>(rowStart.data(), columns.data(), values.data(), x.data(), y, rows);
    });
    contest.run("launchSpmv",
                [&] { launchSpmv(rowStart.data(), columns.data(), values.data(), x.data(), y, rows, entries); });
    return contest.exitStatus();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}
