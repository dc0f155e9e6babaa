// calculator.cu with every stage busy at once. Only `calculate` differs.
//
// The kernels take microseconds, and turning text into numbers and back takes nearly all the rest. So each core gets a
// worker with a stream and buffers of its own, and one worker's copies and kernel overlap the others' parsing:
//
//   worker 0   take │ parse │ in, kernel, out │ format │ write │ take │ parse ...
//   worker 1          take │ parse │ in, kernel, out │ format │ write │ take ...
//   worker 2                 take │ parse │ in, kernel, out │ format │ write ...
//
// Only taking rows and writing lines go in turns, which keeps the order of the file.
#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/files/output.hpp>
#include <cudalab/files/table.hpp>
#include <exception>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

enum class Verb { add, mul, div, exp, sin, cos, tan };

// Whether a verb is foldRows's. The others are mapValues's.
constexpr bool folds(Verb verb) { return verb == Verb::add || verb == Verb::mul || verb == Verb::div; }

// The most values that a chunk may hold, which is 1 MiB. A row that is wider than this is a chunk by itself.
constexpr int chunkValues = 1 << 17;

// Folds each row from left to right: results[r] = table[r][0] + table[r][1] + ..., and likewise with * for mul and
// / for div. The table lies row after row. It must be right for any 1-D launch with at least `rows` threads.
__global__ void foldRows(Verb verb, const double* table, int rows, int columns, double* results) {
    const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    const double* values = table + static_cast<size_t>(row) * columns;
    double result = values[0];  // so no verb needs a neutral element
    for (int column = 1; column < columns; ++column) {
        // Every thread has the same verb, so these branches never split a warp.
        if (verb == Verb::add) result += values[column];
        if (verb == Verb::mul) result *= values[column];
        if (verb == Verb::div) result /= values[column];
    }
    results[row] = result;
}

// Sets results[i] to the exp, sin, cos or tan of values[i]. It must be right for any 1-D launch of at least n threads.
__global__ void mapValues(Verb verb, const double* values, int n, double* results) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    if (verb == Verb::exp) results[i] = exp(values[i]);
    if (verb == Verb::sin) results[i] = sin(values[i]);
    if (verb == Verb::cos) results[i] = cos(values[i]);
    if (verb == Verb::tan) results[i] = tan(values[i]);
}

// One worker's share of the buffers, which are allocated together because each allocation is slow.
struct Slot {
    double* values;
    double* results;
    double* deviceValues;
    double* deviceResults;
};

class Pipeline {
public:
    Pipeline(Verb verb, cudalab::Table& input, cudalab::OutputFile& output, int chunkRows)
        : verb_(verb), input_(input), output_(output), chunkRows_(chunkRows) {}

    // A worker's whole life. Errors take their turn as results do, so the one reported is the first in the file.
    void work(const Slot& slot) {
        cudalab::TextRows rows;
        std::string text;
        for (bool more = true; more;) {
            size_t chunk = 0;
            std::exception_ptr error;
            try {
                take(rows, chunk);
                input_.parse(rows, slot.values);
                if (rows.count > 0) compute(slot, static_cast<int>(rows.count));
                text.clear();
                for (size_t row = 0; row < rows.count; ++row) {
                    cudalab::appendSixDecimals(text, slot.results[row]);
                    text += '\n';
                }
            } catch (...) {
                error = std::current_exception();
            }
            more = deliver(chunk, text, error) && rows.count > 0;
        }
    }

    void rethrow() const {
        if (firstError_) std::rethrow_exception(firstError_);
    }

private:
    void take(cudalab::TextRows& rows, size_t& chunk) {
        const std::lock_guard lock(inputMutex_);
        chunk = chunksTaken_++;
        input_.takeRows(chunkRows_, rows);
    }

    void compute(const Slot& slot, int rows) const {
        cudaStream_t stream = cudaStreamPerThread;  // CUDA keeps one for each host thread
        const int columns = input_.columns();
        const size_t bytes = rows * sizeof(double);
        CUDA_CHECK(cudaMemcpyAsync(slot.deviceValues, slot.values, bytes * columns, cudaMemcpyHostToDevice, stream));
        const int threadsPerBlock = 256;
        const int blocks = (rows - 1) / threadsPerBlock + 1;
        if (folds(verb_)) {
            foldRows<<<blocks, threadsPerBlock, 0, stream>>>(verb_, slot.deviceValues, rows, columns,
                                                             slot.deviceResults);
        } else {
            mapValues<<<blocks, threadsPerBlock, 0, stream>>>(verb_, slot.deviceValues, rows, slot.deviceResults);
        }
        CUDA_CHECK_LAUNCH();
        CUDA_CHECK(cudaMemcpyAsync(slot.results, slot.deviceResults, bytes, cudaMemcpyDeviceToHost, stream));
        CUDA_CHECK(cudaStreamSynchronize(stream));
    }

    // Waits for the chunk's turn, and writes it. False once any chunk has failed.
    bool deliver(size_t chunk, const std::string& text, const std::exception_ptr& error) {
        std::unique_lock lock(outputMutex_);
        turn_.wait(lock, [&] { return chunksDelivered_ == chunk; });
        if (!firstError_) firstError_ = error;
        try {
            if (!firstError_) output_.write(text);
        } catch (...) {
            firstError_ = std::current_exception();
        }
        ++chunksDelivered_;
        turn_.notify_all();
        return !firstError_;
    }

    Verb verb_;
    cudalab::Table& input_;
    cudalab::OutputFile& output_;
    int chunkRows_;

    std::mutex inputMutex_;
    size_t chunksTaken_ = 0;

    std::mutex outputMutex_;
    std::condition_variable turn_;
    size_t chunksDelivered_ = 0;
    std::exception_ptr firstError_;
};

// Sends the whole table through the device, chunk by chunk, and writes one result for each row.
void calculate(Verb verb, cudalab::Table& input, cudalab::OutputFile& output) {
    const int chunkRows = std::max(chunkValues / input.columns(), 1);
    const size_t valueCount = static_cast<size_t>(chunkRows) * input.columns();
    const size_t slotSize = (valueCount + chunkRows + 511) / 512 * 512;  // whole pages, which no two workers share
    // Rows that are wider than a chunk get fewer workers, which bounds the memory.
    const size_t mostWorkers = std::max<size_t>(16 * chunkValues / valueCount, 1);
    const size_t workers = std::clamp<size_t>(std::thread::hardware_concurrency(), 1, mostWorkers);
    cudalab::PinnedBuffer<double> hostMemory(workers * slotSize);
    cudalab::DeviceBuffer<double> deviceMemory(workers * slotSize);

    Pipeline pipeline(verb, input, output, chunkRows);
    std::vector<std::thread> threads;
    threads.reserve(workers);
    for (size_t worker = 0; worker < workers; ++worker) {
        double* host = hostMemory.data() + worker * slotSize;
        double* device = deviceMemory.data() + worker * slotSize;
        threads.emplace_back(&Pipeline::work, &pipeline, Slot{host, host + valueCount, device, device + valueCount});
    }
    for (std::thread& thread : threads) thread.join();
    pipeline.rethrow();
}

struct Usage {
    const char* name;
    Verb verb;
    int fewestInputs;
    int mostInputs;
};

constexpr Usage usages[] = {{"add", Verb::add, 1, 2}, {"mul", Verb::mul, 1, 2}, {"div", Verb::div, 2, 2},
                            {"exp", Verb::exp, 1, 1}, {"sin", Verb::sin, 1, 1}, {"cos", Verb::cos, 1, 1},
                            {"tan", Verb::tan, 1, 1}};

int main(int argc, char** argv) {
    const int inputs = argc - 3;
    const Usage* usage = std::find_if(std::begin(usages), std::end(usages), [&](const Usage& known) {
        return inputs >= known.fewestInputs && inputs <= known.mostInputs && std::string(argv[1]) == known.name;
    });
    if (usage == std::end(usages)) {
        std::fputs(
            "usage: calculator add|mul file1 [file2] out\n"
            "       calculator div file1 file2 out\n"
            "       calculator exp|sin|cos|tan file1 out\n",
            stderr);
        return 2;
    }
    try {
        cudalab::Table input(std::vector<std::string>(argv + 2, argv + 2 + inputs));
        if (usage->verb != Verb::add && usage->verb != Verb::mul) input.requireOneColumnEach(usage->name);
        cudalab::OutputFile output(argv[argc - 1]);
        if (input.columns() > 0) calculate(usage->verb, input, output);
        output.commit();  // only now does an old file of that name give way
        return EXIT_SUCCESS;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return EXIT_FAILURE;
    }
}
