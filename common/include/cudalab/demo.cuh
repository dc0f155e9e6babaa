// What the labs' demonstration programs share: sizes from the command line, and a line of results for each kernel.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include "buffers.cuh"
#include "check.cuh"
#include "timers.cuh"

namespace cudalab {

// Returns the program's arguments as numbers, or `sizes` if there are none. Throws if they do not fit the usage.
inline std::vector<int> sizesFrom(int argc, char** argv, std::vector<int> sizes, int largest, const char* usage) {
    if (argc == 1) return sizes;
    bool valid = static_cast<std::size_t>(argc) == sizes.size() + 1;
    for (int i = 1; valid && i < argc; ++i) {
        char* rest = nullptr;
        const long size = std::strtol(argv[i], &rest, 10);
        valid = *rest == '\0' && size >= 1 && size <= largest;
        sizes[i - 1] = static_cast<int>(size);
    }
    if (valid) return sizes;
    throw std::invalid_argument(std::string("usage: ") + usage + ", with numbers from 1 to " + std::to_string(largest));
}

// Sums and products of a few of these are exact in a float, so the host's and the device's must be equal.
inline std::vector<float> smallWholeNumbers(std::size_t count) {
    std::vector<float> values(count);
    for (float& value : values) value = static_cast<float>(lrand48() % 21 - 10);
    return values;
}

// The product of a, which is m × k, and b, which is k × n, on the host.
inline std::vector<float> hostProduct(const std::vector<float>& a, const std::vector<float>& b, int m, int n, int k) {
    std::vector<float> c(static_cast<std::size_t>(m) * n);
    for (int row = 0; row < m; ++row) {
        for (int i = 0; i < k; ++i) {
            const float factor = a[row * k + i], *from = &b[i * n];
            float* const to = &c[row * n];
            for (int column = 0; column < n; ++column) to[column] += factor * from[column];
        }
    }
    return c;
}

// Runs several ways to compute one array, and prints the speed of each and whether it was right.
class Contest {
public:
    // `work` is what one run does, in bytes for a `unit` of "GB/s", or in operations for "GFLOP/s".
    Contest(std::vector<float> expected, double work, const char* unit)
        : expected_(std::move(expected)), result_(expected_.size()), work_(work), unit_(unit) {}

    // The device array that each run must fill.
    float* result() { return result_.data(); }

    template <typename Start>
    void run(const char* name, Start start) {
        EventTimer timer;
        float milliseconds = 0;
        for (int turn = 0; turn < 2; ++turn) {                              // the first also loads the kernel's code
            CUDA_CHECK(cudaMemset(result_.data(), 0xFF, result_.bytes()));  // NaN, which equals nothing
            timer.start();
            start();
            CUDA_CHECK_LAUNCH();
            milliseconds = timer.stop();
        }
        const bool valid = result_.toVector() == expected_;
        std::printf("%-18s %9.3f ms %9.1f %s   %s\n", name, milliseconds, work_ / milliseconds / 1e6, unit_,
                    valid ? "VALID" : "INVALID");
        if (!valid) status_ = EXIT_FAILURE;
    }

    int exitStatus() const { return status_; }

private:
    std::vector<float> expected_;
    DeviceBuffer<float> result_;
    double work_;
    const char* unit_;
    int status_ = EXIT_SUCCESS;
};

}  // namespace cudalab
