// What the runtime returns for each misuse. api_errors.out was recorded on an H100 with CUDA 13.0:
//     nvcc -arch=compute_80 -code=compute_80 api_errors.cu && ./a.out > api_errors.out
#include <cstdio>
#include <cstdlib>

// Prints the call's result, and then the error that it left behind.
#define SHOW(...)                                                                                                  \
    do {                                                                                                           \
        const cudaError_t result = (__VA_ARGS__);                                                                  \
        std::printf("%s: %s, %s\n", #__VA_ARGS__, cudaGetErrorName(result), cudaGetErrorName(cudaGetLastError())); \
    } while (false)
#define SHOW_LAUNCH(...)                                                             \
    do {                                                                             \
        __VA_ARGS__;                                                                 \
        std::printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError())); \
    } while (false)

__device__ int variable[4];
__global__ void idle() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void trap() { __trap(); }
__host__ void nothing(void*) {}

constexpr size_t size = 4096;
char *device, *pinned, *managed, *pageable;

void copies() {
    const char* names[] = {"pageable", "pinned", "managed", "device"};
    char* buffers[] = {pageable, pinned, managed, device};
    for (int to = 0; to < 4; ++to)
        for (int from = 0; from < 4; ++from) {
            std::printf("to %s from %s:", names[to], names[from]);
            for (int kind = 0; kind < 6; ++kind)
                std::printf(" %d", cudaMemcpy(buffers[to], buffers[from] + 64, 16, static_cast<cudaMemcpyKind>(kind)));
            std::printf("\n");
        }
    cudaGetLastError();
    SHOW(cudaMemcpy(device, pageable, size + 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(pageable, device + 8, size, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(nullptr, pageable, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(variable, pageable, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 8, pageable, 16, 16, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 8, pageable, 16, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 2048, pageable, 16, 16, 3, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToSymbol(variable, pageable, 17));
    SHOW(cudaMemcpyToSymbol(variable, pageable, 4, 16));
    SHOW(cudaMemcpyToSymbol(variable, pageable, 4, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyFromSymbol(pageable, variable, 4, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToSymbol("variable", pageable, 4));
    SHOW(cudaMemcpyToSymbol(device, pageable, 4));
    SHOW(cudaMemset(device, 0, size + 1));
    SHOW(cudaMemset(pageable, 0, 4));
    SHOW(cudaMemset(pinned, 0, 4));
    SHOW(cudaMemset(nullptr, 0, 4));
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaMemset2D(device, 8, 0, 16, 2));
    SHOW(cudaMemset2D(device, 8, 0, 16, 1));
}

void allocations() {
    void* pointer = nullptr;
    const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0}, absent{cudaMemLocationTypeDevice, 99};
    SHOW(cudaMalloc(&pointer, 1ULL << 50));
    SHOW(cudaMalloc(&pointer, ~0ULL));
    SHOW(cudaMalloc(static_cast<void**>(nullptr), 4));
    SHOW(cudaMalloc(&pointer, 0));
    SHOW(cudaMallocManaged(&pointer, 0));
    SHOW(cudaMallocManaged(&pointer, 4, 0));
    SHOW(cudaMallocHost(&pointer, 0));
    SHOW(cudaHostAlloc(&pointer, 4, 0x100));
    SHOW(cudaMallocAsync(&pointer, 1ULL << 50, nullptr));
    SHOW(cudaFree(nullptr));
    SHOW(cudaFree(pageable));
    SHOW(cudaFree(device + 4));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(device));
    SHOW(cudaFreeHost(pageable));
    SHOW(cudaFreeHost(nullptr));
    SHOW(cudaFreeAsync(pageable, nullptr));
    SHOW(cudaMalloc(&pointer, 4));
    SHOW(cudaFree(pointer));
    SHOW(cudaFree(pointer));
    SHOW(cudaMemcpy(pointer, pageable, 4, cudaMemcpyHostToDevice));
    SHOW(cudaHostGetDevicePointer(&pointer, pageable, 0));
    SHOW(cudaHostUnregister(pageable));
    SHOW(cudaHostRegister(pageable, 0, 0));
    SHOW(cudaHostRegister(pageable, size, 0));
    SHOW(cudaHostRegister(pageable, size, 0));
    SHOW(cudaHostUnregister(pageable + 4));
    SHOW(cudaHostUnregister(pageable));
    SHOW(cudaMemPrefetchAsync(device, 4, gpu, 0));
    SHOW(cudaMemPrefetchAsync(managed, 4, absent, 0));
    SHOW(cudaMemPrefetchAsync(managed, 0, gpu, 0));
    SHOW(cudaMemPrefetchAsync(managed, 64 * size, gpu, 0));
    SHOW(cudaMemAdvise(device, 4, cudaMemAdviseSetReadMostly, gpu));
    SHOW(cudaGetSymbolAddress(&pointer, device));
    for (char* each : {pageable, pinned, managed, device}) {
        cudaPointerAttributes is;
        const cudaError_t result = cudaPointerGetAttributes(&is, each);
        std::printf("%d: type %d, device %d, %d %d\n", result, is.type, is.device, is.devicePointer == each,
                    is.hostPointer == each);
    }
}

void launches() {
    int number = 0;
    cudaDeviceProp properties;
    cudaFuncAttributes attributes;
    SHOW_LAUNCH(idle<<<0, 1>>>());
    SHOW_LAUNCH(idle<<<1, 0>>>());
    SHOW_LAUNCH(idle<<<1, 1025>>>());
    SHOW_LAUNCH(idle<<<1, dim3(1, 1, 65)>>>());
    SHOW_LAUNCH(idle<<<dim3(1, 65536), 1>>>());
    SHOW_LAUNCH(idle<<<1U << 31, 1>>>());
    SHOW_LAUNCH(idle<<<1, 1, 49153>>>());
    SHOW_LAUNCH(bounded<<<1, 128>>>());
    SHOW(cudaLaunchKernel(reinterpret_cast<void*>(idle), 1, 2048, nullptr));
    SHOW(cudaLaunchKernel(reinterpret_cast<void*>(nothing), 1, 1, nullptr));
    SHOW(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(idle), 100000, 32, nullptr));
    SHOW(cudaFuncGetAttributes(&attributes, nothing));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, idle, 0, 0));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, idle, 2048, 0));
    SHOW(cudaSetDevice(99));
    SHOW(cudaSetDevice(-1));
    SHOW(cudaGetDeviceProperties(&properties, 99));
    SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 99));
    SHOW(cudaDeviceGetAttribute(&number, static_cast<cudaDeviceAttr>(0), 0));
    idle<<<0, 1>>>();
    SHOW(cudaPeekAtLastError());
    idle<<<0, 1>>>();
    SHOW(cudaDeviceSynchronize());
}

void streamsAndEvents() {
    cudaStream_t stream, other;
    cudaEvent_t start, stop, untimed;
    cudaGraph_t graph;
    float milliseconds = 0;
    void* pointer = nullptr;
    SHOW(cudaStreamCreateWithFlags(&stream, 2));
    SHOW(cudaStreamDestroy(nullptr));
    SHOW(cudaEventCreateWithFlags(&start, 0x100));
    SHOW(cudaEventRecord(nullptr));
    SHOW(cudaEventDestroy(nullptr));
    cudaStreamCreate(&stream), cudaStreamCreate(&other);
    cudaEventCreate(&start), cudaEventCreate(&stop), cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    SHOW(cudaEventQuery(start));
    SHOW(cudaEventSynchronize(start));
    SHOW(cudaStreamWaitEvent(stream, start));
    SHOW(cudaEventElapsedTime(&milliseconds, start, stop));
    cudaEventRecord(start), cudaEventRecord(untimed), cudaDeviceSynchronize();
    SHOW(cudaEventElapsedTime(&milliseconds, start, untimed));

    static volatile bool open;
    cudaLaunchHostFunc(
        stream,
        [](void*) {
            while (!open) {
            }
        },
        nullptr);
    cudaEventRecord(stop, stream);
    SHOW(cudaStreamQuery(stream));
    SHOW(cudaEventQuery(stop));
    SHOW(cudaEventElapsedTime(&milliseconds, start, stop));
    open = true;
    SHOW(cudaStreamSynchronize(stream));

    SHOW(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamEndCapture(stream, &graph));
    for (int misuse = 0; misuse < 8; ++misuse) {
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        cudaEventRecord(untimed, stream);
        if (misuse == 0) SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        if (misuse == 1) SHOW(cudaStreamSynchronize(stream));
        if (misuse == 2) SHOW(cudaDeviceSynchronize());
        if (misuse == 3) SHOW(cudaMalloc(&pointer, 4));
        if (misuse == 4) SHOW(cudaMemcpy(device, pinned, 4, cudaMemcpyHostToDevice));
        if (misuse == 5) SHOW(cudaEventSynchronize(untimed));
        if (misuse == 6) SHOW_LAUNCH(cudaStreamWaitEvent(other, untimed); idle<<<1, 1, 0, other>>>());
        if (misuse == 7) SHOW_LAUNCH(idle<<<0, 1, 0, stream>>>());
        SHOW_LAUNCH(idle<<<1, 1, 0, stream>>>());
        SHOW(cudaStreamEndCapture(stream, &graph));
    }
}

void stickyErrors() {
    void* pointer = nullptr;
    int number = 0;
    size_t bytes = 0;
    cudaEvent_t event;
    cudaDeviceProp properties;
    trap<<<1, 1>>>();
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaPeekAtLastError());
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaMalloc(&pointer, 4));
    SHOW(cudaMemcpy(pageable, device, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaFree(device));
    SHOW(cudaFreeHost(pinned));
    SHOW(cudaEventCreate(&event));
    SHOW(cudaMemGetInfo(&bytes, &bytes));
    SHOW_LAUNCH(idle<<<1, 1>>>());
    SHOW(cudaGetDeviceCount(&number));
    SHOW(cudaGetDevice(&number));
    SHOW(cudaSetDevice(0));
    SHOW(cudaGetDeviceProperties(&properties, 0));
    SHOW(cudaDeviceReset());
    SHOW(cudaMalloc(&pointer, 4));
}

int main() {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    pageable = static_cast<char*>(std::calloc(4, size));
    cudaMalloc(&device, size);
    cudaMallocHost(&pinned, size);
    cudaMallocManaged(&managed, size);
    copies();
    allocations();
    launches();
    streamsAndEvents();
    stickyErrors();
}
