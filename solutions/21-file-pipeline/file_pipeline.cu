// One stage of a pipeline whose programs talk through files in the current folder. Each run waits for two lines of
// floats, a and b, and answers with a - b and its negation.
//
// usage: file_pipeline <element_count> <runs> <seconds_to_sleep>
#include <cstdio>
#include <cstdlib>
#include <cudalab/check.cuh>
#include <cudalab/files/csv.hpp>
#include <cudalab/files/locks.hpp>
#include <memory>
#include <string>

// Sets difference[i] = a[i] - b[i] and negation[i] = -difference[i], for every i below n. It must be right for any 1-D
// launch with at least n threads.
__global__ void subtract(const float* a, const float* b, float* difference, float* negation, int n) {
    // BEGIN kernel: find this thread's element, and write both of its results if there is one.
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const float result = a[i] - b[i];
    difference[i] = result;
    negation[i] = -result;
    // END kernel
}

// Returns n floats of managed memory, which the host and the device both reach through this one pointer.
float* allocateManaged(int n) {
    // BEGIN memory: allocate the array, and check the call.
    float* array = nullptr;
    CUDA_CHECK(cudaMallocManaged(&array, n * sizeof(float)));
    return array;
    // END memory, stub: throw std::logic_error("allocateManaged is not written yet");
}

// Frees an array from allocateManaged. A destructor calls it, so check with CUDA_WARN, which does not throw.
void freeManaged(float* array) {
    // BEGIN free: give the array back.
    CUDA_WARN(cudaFree(array));
    // END free
}

// Runs subtract on the whole of four managed arrays. When it returns, the host may read and write all of them.
void compute(const float* a, const float* b, float* difference, float* negation, int n) {
    // BEGIN compute: launch enough threads, check the launch, and wait.
    const int threadsPerBlock = 256;
    subtract<<<(n - 1) / threadsPerBlock + 1, threadsPerBlock>>>(a, b, difference, negation, n);
    CUDA_CHECK_LAUNCH();
    CUDA_CHECK(cudaDeviceSynchronize());  // no copy follows that would wait for the kernel
    // END compute
}

// The rest of the program is given. The order of its steps is what makes the hand-over safe.

void readInput(const char* path, float* values, size_t n) {
    const size_t found = cudalab::readCsvLine(path, values, n);
    if (found == n) return;
    const std::string counts = "it has " + std::to_string(found) + ", and element_count is " + std::to_string(n);
    if (found < n) throw cudalab::FileError(path, "too few values: " + counts);
    const char* likelyCause = found <= 2 * n ? ". If it has decimal commas, write 1.5 for 1,5" : "";
    throw cudalab::FileError(path, "too many values: " + counts + likelyCause);
}

void serve(int n, int runs, double secondsToSleep) {
    using Array = std::unique_ptr<float, decltype(&freeManaged)>;
    const auto newArray = [n] { return Array(allocateManaged(n), freeManaged); };
    const Array a = newArray(), b = newArray(), difference = newArray(), negation = newArray();

    for (int run = 0; run < runs; ++run) {
        for (const char* lock : {"input_a.lock", "input_b.lock"}) cudalab::waitForLock(lock, secondsToSleep);

        // A lock promises that its file is there, so it goes first and comes last.
        for (const char* old : {"output_a.lock", "output_b.lock", "output_a.csv", "output_b.csv"}) {
            cudalab::removeIfPresent(old);
        }
        readInput("input_a.csv", a.get(), n);
        readInput("input_b.csv", b.get(), n);
        compute(a.get(), b.get(), difference.get(), negation.get(), n);
        cudalab::writeCsvLine("output_a.csv", difference.get(), n);
        cudalab::writeCsvLine("output_b.csv", negation.get(), n);

        // In the other order, a quick producer could make its next input locks just before we remove them.
        for (const char* lock : {"input_a.lock", "input_b.lock"}) cudalab::removeIfPresent(lock);
        for (const char* lock : {"output_a.lock", "output_b.lock"}) cudalab::createLock(lock);
        std::printf("Run %d of %d is done\n", run + 1, runs);
        std::fflush(stdout);
    }
}

constexpr int largestCount = 100'000'000;

bool parseCount(const char* word, int& count) {
    double value = 0;
    if (!cudalab::parseNumber(word, value) || value < 1 || value > largestCount) return false;
    count = static_cast<int>(value);
    return count == value;
}

int main(int argc, char** argv) {
    int n = 0;
    int runs = 0;
    double seconds = 0;
    if (argc != 4 || !parseCount(argv[1], n) || !parseCount(argv[2], runs) || !cudalab::parseNumber(argv[3], seconds) ||
        seconds < 0) {
        std::fprintf(stderr,
                     "usage: file_pipeline <element_count> <runs> <seconds_to_sleep>\n"
                     "The first two are whole numbers from 1 to %d, and the last is 0 or more, such as 0.5.\n",
                     largestCount);
        return 2;
    }
    try {
        serve(n, runs, seconds);
        return EXIT_SUCCESS;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return EXIT_FAILURE;
    }
}
