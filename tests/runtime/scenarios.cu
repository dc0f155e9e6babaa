// Many small programs in one build. The first argument picks one, and a comment with its name marks its faulty line.
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>
#include <thread>
#include <vector>

#define REQUIRE(condition) \
    if (!(condition)) std::exit(3)

__global__ void fill(int* out, int value) { out[blockIdx.x * blockDim.x + threadIdx.x] = value; }
__global__ void twice(const int* in, int* out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
__global__ void spin(volatile int* flag) {
    for (int count = 1; *flag == 0; ++count) flag[1] = count;
}

constexpr int count = 1 << 16;
constexpr size_t bytes = count * sizeof(int);
int *device, *pinned, *managed;
cudaStream_t stream;
char** arguments;

std::map<std::string, void (*)()> scenarios;
#define SCENARIO(name)                                              \
    void name();                                                    \
    const bool name##Added = scenarios.emplace(#name, name).second; \
    void name()

SCENARIO(readsBesideThenInside) {
    fill<<<1, 32>>>(managed + 64, 1);
    int sum = 0;
    for (int i = 0; i < 64; ++i) sum += managed[i];
    REQUIRE(sum + managed[64] == 1);  // readsBesideThenInside
}

SCENARIO(readsRegisteredEarly) {
    std::vector<int> host(count);
    cudaHostRegister(host.data(), bytes, 0);
    cudaMemcpyAsync(host.data(), device, bytes, cudaMemcpyDeviceToHost, stream);
    REQUIRE(host[count / 2] == 0);  // readsRegisteredEarly
    cudaHostUnregister(host.data());
}

SCENARIO(savesEarly) {
    cudaMemcpyAsync(pinned, device, bytes, cudaMemcpyDeviceToHost, stream);
    std::ofstream("/dev/null").write(reinterpret_cast<char*>(pinned), bytes);  // savesEarly
}

SCENARIO(savesDevicePointer) {
    std::fwrite(device, 1, bytes, std::fopen("/dev/null", "w"));  // savesDevicePointer
}

SCENARIO(copiesToWildHostPointer) {
    cudaMemcpy(reinterpret_cast<void*>(4096), device, bytes, cudaMemcpyDeviceToHost);  // copiesToWildHostPointer
}

SCENARIO(abortsOnBadCopy) {
    REQUIRE(cudaMemcpy(device, pinned, bytes + 1, cudaMemcpyHostToDevice) == cudaSuccess);  // abortsOnBadCopy
}

SCENARIO(freesInAnotherStream) {
    int* scratch = nullptr;
    cudaStream_t other;
    cudaStreamCreate(&other);
    cudaMallocAsync(&scratch, 128, stream);
    fill<<<1, 32, 0, stream>>>(scratch, 1);
    cudaFreeAsync(scratch, other);  // freesInAnotherStream
}

SCENARIO(usesDestroyedStream) {
    cudaStreamDestroy(stream);
    fill<<<1, 32, 0, stream>>>(device, 1);  // usesDestroyedStream
}

template <class T>
struct Owner {
    T* data;
    ~Owner() { cudaFree(data); }  // freesTwiceInTemplate
};
SCENARIO(freesTwiceInTemplate) {
    Owner<char> owner;
    cudaMalloc(&owner.data, 1);
    Owner<char> copy = owner;
}

SCENARIO(fallsBackThenFailsElsewhere) {
    fill<<<1, 2048>>>(device, 1);
    if (cudaGetLastError() != cudaSuccess) fill<<<2, 1024>>>(device, 1);
    std::exit(4);
}

SCENARIO(readsFileWhileAnotherThreadLaunches) {
    std::atomic<bool> done = false;
    std::thread reader([&] {
        const int zeros = open("/dev/zero", O_RDONLY);
        for (int round = 0; round < 50; ++round) REQUIRE(read(zeros, pinned, bytes) == bytes);
        done = true;
    });
    while (!done) fill<<<1, 32, 0, stream>>>(managed, 1);
    reader.join();
}

SCENARIO(isToldByHostFunction) {
    static std::atomic<bool> ready;
    fill<<<1, 32, 0, stream>>>(managed, 5);
    cudaLaunchHostFunc(stream, [](void*) { ready = managed[3] == 5; }, nullptr);
    while (!ready) std::this_thread::yield();
    REQUIRE(managed[4] == 5);
}

SCENARIO(kernelUsesRegisteredMemory) {
    std::vector<int> host(64, 21);
    cudaHostRegister(host.data(), 64 * sizeof(int), cudaHostRegisterMapped);
    twice<<<1, 32>>>(host.data(), host.data() + 32);
    cudaDeviceSynchronize();
    REQUIRE(host[31] == 21 && host[32] == 42);
    cudaHostUnregister(host.data());
}

SCENARIO(copiesPitchedRowsAcrossChunks) {
    constexpr size_t width = 1001, rows = 2500;
    std::vector<char> in(width * rows), out(in.size());
    for (size_t i = 0; i < in.size(); ++i) in[i] = static_cast<char>(i % 251);
    void* image = nullptr;
    size_t pitch = 0;
    cudaMallocPitch(&image, &pitch, width, rows);
    cudaMemcpy2D(image, pitch, in.data(), width, width, rows, cudaMemcpyHostToDevice);
    cudaMemcpy2D(out.data(), width, image, pitch, width, rows, cudaMemcpyDeviceToHost);
    REQUIRE(in == out);
    cudaFree(image);
}

__global__ void announce(int* data, volatile int* flag, bool fenced) {
    *data = 7;
    if (fenced) __threadfence_system();
    *flag = 1;
}
__global__ void tally(int* total) { atomicAdd(total, 1); }
__global__ void showProgress(int* blocksDone) {
    atomicAdd(blocksDone, 1);
    __threadfence_system();
}

void poll(const volatile int* flag, int value) {
    while (*flag != value) std::this_thread::yield();
}

SCENARIO(pollsFlags) {
    pinned[0] = pinned[1] = pinned[2] = 0;
    announce<<<1, 1>>>(pinned + 8, pinned, true);
    poll(pinned, 1);
    REQUIRE(pinned[8] == 7);
    fill<<<1, 32>>>(managed, 5);
    announce<<<1, 1>>>(device, pinned + 1, false);
    poll(pinned + 1, 1);
    REQUIRE(managed[31] == 5);
    showProgress<<<9, 1>>>(pinned + 2);
    poll(pinned + 2, 9);
}

SCENARIO(trustsFlagWithoutFence) {
    pinned[0] = 0;
    announce<<<1, 1>>>(pinned + count / 2, pinned, false);
    poll(pinned, 1);
    REQUIRE(pinned[count / 2] == 7);  // trustsFlagWithoutFence
}

SCENARIO(readsAtomicSumEarly) {
    managed[0] = 0;
    tally<<<1, 32>>>(managed);
    REQUIRE(managed[0] == 32);  // readsAtomicSumEarly
}

SCENARIO(launchesForEver) {
    for (;;) fill<<<1, 32>>>(device, 1);  // launchesForEver
}

SCENARIO(crashes) {
    *static_cast<volatile int*>(nullptr) = 1;  // crashes
}

SCENARIO(callsWhatIsMissing) {
    cudaIpcMemHandle_t handle;
    REQUIRE(cudaIpcGetMemHandle(&handle, device) == cudaErrorNotSupported);
}

SCENARIO(spins) {
    spin<<<1, 1>>>(device);
    std::puts("launched");
    std::fflush(stdout);
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
}

SCENARIO(doublesGradersBuffer) {
    int* in = reinterpret_cast<int*>(std::atoll(arguments[0]));
    int* out = reinterpret_cast<int*>(std::atoll(arguments[1]));
    twice<<<1, 32>>>(in, out);
    cudaGetLastError();
    std::printf("%d", cudaDeviceSynchronize());
    std::printf(" %d\n", out[3]);
}

SCENARIO(listsDevices) {
    int devices = -1;
    std::printf("%d", cudaGetDeviceCount(&devices));
    for (int index = 0; index < devices; ++index) {
        cudaDeviceProp properties;
        size_t free = 0, total = 0;
        char busId[16];
        int onThatBus = -1;
        cudaDeviceGetPCIBusId(busId, sizeof busId, index);
        cudaDeviceGetByPCIBusId(&onThatBus, busId);
        cudaSetDevice(onThatBus);
        cudaGetDeviceProperties(&properties, index);
        cudaMemGetInfo(&free, &total);
        std::printf(", %s %d %zu", properties.name, properties.multiProcessorCount, total >> 30);
    }
}

int main(int, char** argv) {
    arguments = argv + 2;
    cudaMalloc(&device, bytes);
    cudaMemset(device, 0, bytes);
    cudaMallocHost(&pinned, bytes);
    cudaMallocManaged(&managed, bytes);
    cudaStreamCreate(&stream);
    scenarios.at(argv[1])();
    cudaFree(device);
    cudaFreeHost(pinned);
    cudaFree(managed);
}
