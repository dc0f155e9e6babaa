// Softens the peaks of a long signal on the GPU, with the copies overlapped. Then it softens a short signal many times
// over, with the launches in a graph. It times each beside the plain way.
//
// usage: streams [length]
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/timers.cuh>
#include <memory>
#include <vector>

// Given: squeezes each sample into the range from -1 to 1, in place.
__global__ void soften(float* samples, int n) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) samples[i] /= 1 + fabsf(samples[i]);
}

// Given: puts one launch of soften in a stream. The samples are in device memory, and n is at least 1.
void launchSoften(float* samples, int n, cudaStream_t stream) {
    const int threadsPerBlock = 256;
    soften<<<(n - 1) / threadsPerBlock + 1, threadsPerBlock, 0, stream>>>(samples, n);
    CUDA_CHECK_LAUNCH();
}

// Returns n floats of pinned host memory.
float* allocatePinned(int n) {
    // BEGIN pinned: allocate the array, and check the call.
    float* array = nullptr;
    CUDA_CHECK(cudaMallocHost(&array, n * sizeof(float)));
    return array;
    // END pinned, stub: throw std::logic_error("allocatePinned is not written yet");
}

// Frees an array from allocatePinned. A destructor calls it, so check with CUDA_WARN, which does not throw.
void freePinned(float* array) {
    // BEGIN pinned-free: give the array back.
    CUDA_WARN(cudaFreeHost(array));
    // END pinned-free
}

// Puts the round trip of n samples in `stream`: from `input` to `onDevice`, through soften, and back to `output`.
// It returns without waiting for any of it. `input` and `output` are pinned.
void queueChunk(const float* input, float* output, float* onDevice, int n, cudaStream_t stream) {
    // BEGIN queue: queue a copy, a launch and a copy.
    const size_t bytes = n * sizeof(float);
    CUDA_CHECK(cudaMemcpyAsync(onDevice, input, bytes, cudaMemcpyHostToDevice, stream));
    launchSoften(onDevice, n, stream);
    CUDA_CHECK(cudaMemcpyAsync(output, onDevice, bytes, cudaMemcpyDeviceToHost, stream));
    // END queue
}

// Makes the same trip in chunks, so that one goes up while another comes down. Each array has n floats. When it
// returns, `output` is complete.
void softenInChunks(const float* input, float* output, float* onDevice, int n) {
    // BEGIN chunks: create streams, deal the chunks out to them with queueChunk, wait, and destroy the streams.
    cudaStream_t streams[3];  // one for each engine: upload, kernel and download
    for (cudaStream_t& stream : streams) CUDA_CHECK(cudaStreamCreate(&stream));

    // The first upload and the last download overlap nothing, so chunks should be short. But each costs three calls.
    const int chunkLength = std::max(n / 16, 1 << 16);
    const int chunks = (n - 1) / chunkLength + 1;
    for (int chunk = 0; chunk < chunks; ++chunk) {
        const int first = chunk * chunkLength;
        const int length = std::min(chunkLength, n - first);
        queueChunk(input + first, output + first, onDevice + first, length, streams[chunk % std::size(streams)]);
    }

    for (cudaStream_t stream : streams) {
        CUDA_CHECK(cudaStreamSynchronize(stream));
        CUDA_CHECK(cudaStreamDestroy(stream));
    }
    // END chunks
}

// Returns a graph, ready to launch, that softens the n samples in `onDevice` `passes` times. It runs none of that now.
cudaGraphExec_t recordPasses(float* onDevice, int n, int passes) {
    // BEGIN graph: capture `passes` calls of launchSoften in a stream of your own, and instantiate the graph.
    cudaStream_t stream;  // the default stream cannot be captured
    CUDA_CHECK(cudaStreamCreate(&stream));

    cudaGraph_t graph;
    CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int pass = 0; pass < passes; ++pass) launchSoften(onDevice, n, stream);
    CUDA_CHECK(cudaStreamEndCapture(stream, &graph));

    cudaGraphExec_t executable;
    CUDA_CHECK(cudaGraphInstantiate(&executable, graph));
    CUDA_CHECK(cudaGraphDestroy(graph));  // the executable needs neither the description nor the stream
    CUDA_CHECK(cudaStreamDestroy(stream));
    return executable;
    // END graph, stub: return nullptr;
}

// Runs the graph `times` times, one after another, and returns when the last has finished. The caller keeps the graph.
void replay(cudaGraphExec_t graph, int times) {
    // BEGIN replay: launch the graph again and again, and wait once.
    cudaStream_t stream = nullptr;  // the default one
    for (int time = 0; time < times; ++time) CUDA_CHECK(cudaGraphLaunch(graph, stream));
    CUDA_CHECK(cudaStreamSynchronize(stream));
    // END replay
}

// The rest of the program is given.

// Does the work twice, and times the second, since first uses load code and set things up.
template <typename Work>
void printTime(const char* label, Work work) {
    work();
    CUDA_CHECK(cudaDeviceSynchronize());
    cudalab::EventTimer timer;
    timer.start();
    work();
    std::printf("  %-28s %9.3f ms\n", label, timer.stop());
}

bool compareTrips(int n) {
    std::vector<float> signal(n), expected(n);
    for (int i = 0; i < n; ++i) signal[i] = static_cast<float>(i % 2001 - 1000) / 100;
    using Pinned = std::unique_ptr<float, decltype(&freePinned)>;
    const Pinned input(allocatePinned(n), freePinned), output(allocatePinned(n), freePinned);
    std::copy(signal.begin(), signal.end(), input.get());
    cudalab::DeviceBuffer<float> onDevice(n);

    const auto inOnePiece = [&](const float* from, float* to) {
        onDevice.copyFrom(from, n);
        launchSoften(onDevice.data(), n, nullptr);
        onDevice.copyTo(to, n);
    };
    std::printf("A round trip of %d samples\n", n);
    printTime("pageable, in one piece", [&] { inOnePiece(signal.data(), expected.data()); });
    printTime("pinned, in one piece", [&] { inOnePiece(input.get(), output.get()); });
    std::fill_n(output.get(), n, NAN);
    printTime("pinned, in chunks", [&] { softenInChunks(input.get(), output.get(), onDevice.data(), n); });
    return std::equal(expected.begin(), expected.end(), output.get());
}

bool compareLaunches() {
    const int n = 256, passes = 50, times = 20;
    const std::vector<float> signal(n, 1);
    cudalab::DeviceBuffer<float> launched(signal), replayed(signal);

    std::printf("%d passes over %d samples\n", passes * times, n);
    printTime("one launch at a time", [&] {
        for (int pass = 0; pass < passes * times; ++pass) launchSoften(launched.data(), n, nullptr);
    });
    cudaGraphExec_t graph = recordPasses(replayed.data(), n, passes);
    printTime("as a graph", [&] { replay(graph, times); });
    CUDA_CHECK(cudaGraphExecDestroy(graph));
    return launched.toVector() == replayed.toVector();
}

int main(int argc, char** argv) {
    const int longest = 1 << 30;
    char* rest = nullptr;
    const long long n = argc > 1 ? std::strtoll(argv[1], &rest, 10) : 1 << 22;
    if (argc > 2 || (rest != nullptr && *rest != '\0') || n < 1 || n > longest) {
        std::fprintf(stderr, "usage: streams [length], where length is a whole number from 1 to %d\n", longest);
        return 2;
    }
    try {
        const bool tripsAgree = compareTrips(static_cast<int>(n));
        const bool valid = compareLaunches() && tripsAgree;
        std::printf("Results are %s\n", valid ? "VALID" : "INVALID");
        return valid ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return EXIT_FAILURE;
    }
}
