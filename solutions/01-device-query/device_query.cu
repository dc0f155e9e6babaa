// Lists the GPUs of this machine, and for each the launch shapes that just fill it.
//
// usage: device_query
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cudalab/check.cuh>
#include <string>

struct DeviceInfo {
    std::string name;
    int multiprocessors;
    int blocksPerMultiprocessor;   // the most that one holds at a time
    int threadsPerMultiprocessor;  // likewise, counted over all its blocks
    int threadsPerBlock;           // the most that a block may have
};

struct MemoryInfo {
    size_t freeBytes;
    size_t totalBytes;
};

struct LaunchShape {
    int blocks;
    int threadsPerBlock;
};

// Returns the number of CUDA devices. A machine with no GPU, or with no driver for it, has 0.
int countDevices() {
    // BEGIN count: ask CUDA, which reports "no device" and "no driver" as errors.
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaErrorNoDevice || error == cudaErrorInsufficientDriver) return 0;
    CUDA_CHECK(error);
    return count;
    // END count, stub: return 0;
}

// Returns the name and the limits of the device with this number.
DeviceInfo queryDevice(int device) {
    // BEGIN properties: get the device's cudaDeviceProp, and pick out the five fields.
    cudaDeviceProp properties;
    CUDA_CHECK(cudaGetDeviceProperties(&properties, device));

    DeviceInfo info;
    info.name = properties.name;
    info.multiprocessors = properties.multiProcessorCount;
    info.blocksPerMultiprocessor = properties.maxBlocksPerMultiProcessor;
    info.threadsPerMultiprocessor = properties.maxThreadsPerMultiProcessor;
    info.threadsPerBlock = properties.maxThreadsPerBlock;
    return info;
    // END properties, stub: return {};
}

// Returns how much memory the device with this number has free now, and in all. It may change the current device.
MemoryInfo queryMemory(int device) {
    // BEGIN memory: ask for the free and the total bytes of this device.
    CUDA_CHECK(cudaSetDevice(device));  // the next call takes no device number
    MemoryInfo memory;
    CUDA_CHECK(cudaMemGetInfo(&memory.freeBytes, &memory.totalBytes));
    return memory;
    // END memory, stub: return {};
}

// Returns the largest launch whose blocks the device can all hold at once. A block has wantedThreads threads, or as
// many as the device allows if that is fewer.
LaunchShape fillDevice(const DeviceInfo& info, int wantedThreads) {
    // BEGIN shape: settle the block size, then count the blocks that fit on a multiprocessor, and on all of them.
    const int threads = std::min(wantedThreads, info.threadsPerBlock);
    const int blocksEach = std::min(info.blocksPerMultiprocessor, info.threadsPerMultiprocessor / threads);
    return {info.multiprocessors * blocksEach, threads};
    // END shape, stub: return {};
}

// This function is given.
void printDevice(int device) {
    const DeviceInfo info = queryDevice(device);
    std::printf("Device %d: %s\n", device, info.name.c_str());
    const MemoryInfo memory = queryMemory(device);
    std::printf("  Memory:                      %zu MiB free of %zu\n", memory.freeBytes >> 20,
                memory.totalBytes >> 20);
    std::printf("  Multiprocessors:             %d\n", info.multiprocessors);
    std::printf("  Blocks per multiprocessor:   %d\n", info.blocksPerMultiprocessor);
    std::printf("  Threads per multiprocessor:  %d\n", info.threadsPerMultiprocessor);
    std::printf("  Threads per block:           %d\n", info.threadsPerBlock);
    for (const int wantedThreads : {32, 256, 1024}) {
        const LaunchShape shape = fillDevice(info, wantedThreads);
        std::printf("  A launch that fills it:      %d blocks of %d, which is %d threads\n", shape.blocks,
                    shape.threadsPerBlock, shape.blocks * shape.threadsPerBlock);
    }
}

// Prints each of `count` devices, or "No CUDA device found" if count is 0. Returns the program's exit status.
int report(int count) {
    // BEGIN report: call printDevice for each device and return 0, or say that there is none and return 1.
    if (count == 0) {
        std::fprintf(stderr, "No CUDA device found. Is there an NVIDIA GPU, and does nvidia-smi see it?\n");
        return EXIT_FAILURE;
    }
    for (int device = 0; device < count; ++device) printDevice(device);
    return EXIT_SUCCESS;
    // END report, stub: return EXIT_FAILURE;
}

int main() {
    try {
        return report(countDevices());
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return EXIT_FAILURE;
    }
}
