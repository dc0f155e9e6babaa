// Patch on the reference: single attributes, a device that is put back, and blocks counted one by one.
#include <iostream>

static int attribute(cudaDeviceAttr which, int device) {
    int value;
    cudaDeviceGetAttribute(&value, which, device);
    return value;
}

// BEGIN count
int count;
return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
// END count

// BEGIN properties
cudaDeviceProp properties{};
cudaGetDeviceProperties(&properties, device);
return {properties.name, attribute(cudaDevAttrMultiProcessorCount, device),
        attribute(cudaDevAttrMaxBlocksPerMultiprocessor, device),
        attribute(cudaDevAttrMaxThreadsPerMultiProcessor, device), attribute(cudaDevAttrMaxThreadsPerBlock, device)};
// END properties

// BEGIN memory
int before;
size_t available, total;
cudaGetDevice(&before);
cudaSetDevice(device);
cudaMemGetInfo(&available, &total);
cudaSetDevice(before);
return {available, total};
// END memory

// BEGIN shape
if (wantedThreads > info.threadsPerBlock) wantedThreads = info.threadsPerBlock;
int blocks = info.blocksPerMultiprocessor;
while (blocks * wantedThreads > info.threadsPerMultiprocessor) --blocks;
return {blocks * info.multiprocessors, wantedThreads};
// END shape

// BEGIN report
std::cout << (count ? "Devices:" : "No CUDA device found") << '\n';
for (int i = 0; i != count; i++) printDevice(i);
return count ? 0 : -1;
// END report
