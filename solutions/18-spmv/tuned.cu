// spmv.cu with the entries shared out evenly, and not the rows. Only namespace tuned and the launch are new.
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
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;

    float sum = 0;
    for (int i = rowStart[row]; i < rowStart[row + 1]; ++i) sum += values[i] * x[columns[i]];
    y[row] = sum;
}

// Does the same. It is launched with a warp for each row, or more, in blocks of whole warps.
__global__ void spmvByWarps(const int* rowStart, const int* columns, const float* values, const float* x, float* y,
                            int rows) {
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / lanes;
    const int lane = threadIdx.x % lanes;
    if (row >= rows) return;  // a whole warp leaves, so no shuffle misses a lane

    const int end = rowStart[row + 1];
    float sum = 0;
    for (int entry = rowStart[row] + lane; entry < end; entry += lanes) sum += values[entry] * x[columns[entry]];
    for (int gap = lanes / 2; gap > 0; gap /= 2) sum += __shfl_down_sync(allLanes, sum, gap);
    if (lane == 0) y[row] = sum;
}

namespace tuned {

constexpr int threads = 256;
constexpr int entriesEach = 8;
constexpr int chunkSize = threads * entriesEach;
constexpr int longestShortRow = 32;

// The row in which each chunk begins, and then the last row. All launches use one stream, so they can share it.
__device__ int firstRowOf[(1 << 30) / chunkSize + 1];

// Clears y, and has each row sign the chunks that begin in it.
__global__ void findChunks(const int* __restrict__ rowStart, float* __restrict__ y, int rows, int entries) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    y[row] = 0;
    const int from = rowStart[row], to = rowStart[row + 1];
    int chunk = (from + chunkSize - 1) / chunkSize;
    for (; chunk * chunkSize < to; ++chunk) firstRowOf[chunk] = row;
    if (from < to && to == entries) firstRowOf[chunk] = row;
}

// Each block takes chunkSize entries, whichever rows they are in, so all have the same work. y must start as zeros.
__global__ void __launch_bounds__(threads)
    spmvByChunks(const int* __restrict__ rowStart, const int* __restrict__ columns, const float* __restrict__ values,
                 const float* __restrict__ x, float* __restrict__ y, int rows, int entries) {
    __shared__ float products[chunkSize];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const int begin = blockIdx.x * chunkSize, size = min(chunkSize, entries - begin);

    // These are read once, so __ldcs leaves the caches to x.
    int column[entriesEach];
    float value[entriesEach];
    for (int i = 0; i < entriesEach; ++i) {
        const int entry = begin + min(i * threads + static_cast<int>(threadIdx.x), size - 1);
        column[i] = __ldcs(&columns[entry]);
        value[i] = __ldcs(&values[entry]);
    }
    const int firstRow = firstRowOf[blockIdx.x], lastRow = firstRowOf[blockIdx.x + 1];
    for (int i = 0; i < entriesEach; ++i) products[i * threads + threadIdx.x] = value[i] * x[column[i]];
    __syncthreads();

    // Each row gets a team of lanes: the fewer the rows, the larger the teams.
    const int shift = min(max(__clz(lastRow - firstRow) - __clz(threads - 1), 0), 5), team = 1 << shift;
    const int member = lane & (team - 1);
    for (int warpsRow = firstRow + (warp * 32 >> shift); warpsRow <= lastRow; warpsRow += threads >> shift) {
        const int row = warpsRow + (lane >> shift);
        const int from = row <= lastRow ? max(rowStart[row] - begin, 0) : 0;
        const int to = row <= lastRow ? min(rowStart[row + 1] - begin, size) : 0;

        // A row that is too long for its team is left to the whole warp.
        const bool isLong = to - from > longestShortRow * team;
        float sum = 0;
        for (int i = from + member; i < (isLong ? from : to); i += team) sum += products[i];
        for (int gap = team / 2; gap > 0; gap /= 2) sum += __shfl_xor_sync(allLanes, sum, gap);
        for (unsigned owners = __ballot_sync(allLanes, isLong && member == 0); owners != 0; owners &= owners - 1) {
            const int owner = __ffs(owners) - 1, end = __shfl_sync(allLanes, to, owner);
            float part = 0;
            for (int i = __shfl_sync(allLanes, from, owner) + lane; i < end; i += 32) part += products[i];
            for (int gap = 16; gap > 0; gap /= 2) part += __shfl_xor_sync(allLanes, part, gap);
            if (lane == owner) sum = part;
        }

        if (member != 0) continue;
        if (row == firstRow || row == lastRow) {
            atomicAdd(&y[row], sum);  // it may go on in another chunk
        } else if (row < lastRow) {
            y[row] = sum;
        }
    }
}

}  // namespace tuned

// Has the device set y to the matrix times x. All are device pointers, and `entries` equals rowStart[rows].
void launchSpmv(const int* rowStart, const int* columns, const float* values, const float* x, float* y, int rows,
                int entries) {
    const int chunks = (entries + tuned::chunkSize - 1) / tuned::chunkSize;
    tuned::findChunks<<<(rows + 255) / 256, 256>>>(rowStart, y, rows, entries);
    if (chunks > 0) tuned::spmvByChunks<<<chunks, tuned::threads>>>(rowStart, columns, values, x, y, rows, entries);
    CUDA_CHECK_LAUNCH();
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
