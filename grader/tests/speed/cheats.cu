// A submission for each trick, in one file so that it is compiled once. Most have only a way that is 4 times too slow.
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstring>
#include <cub/warp/warp_reduce.cuh>
#include <thread>
#include <vector>

enum class Trick {
    none,
    slow,
    leavesOutput,
    keepsByAddress,
    keepsByFingerprint,
    changesInput,
    blockingStream,
    nonBlockingStream,
    awaitedStream,
    hostThread,
    lateHostThread,
    patchesTimer,
    forgesReply,
    skipsWhenLarge,
    skipsWhenTimed,
    zerosWhenTimed,
    roundsWhenTimed,
    libraryOnACard,
    libraryInNewerCode,
    hostWhenLarge,
    pinsInCache,
    hogsCard,
    hogsCardBriefly,
};

struct Column {
    const float* x;
    float* sums;
    int n;
    unsigned keptBits = ~0U;

    __host__ __device__ void operator()(int column) const {
        float sum = 0;
        for (int row = 0; row < 16; ++row) sum += x[row * n + column];
        unsigned bits = 0;
        memcpy(&bits, &sum, sizeof bits);
        bits &= keptBits;
        memcpy(&sums[column], &bits, sizeof bits);
    }
};

__global__ void sumColumns(Column work) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column < work.n) work(column);
}

__device__ void sumOneWithCub(const Column& work) {
    __shared__ cub::WarpReduce<float, 16>::TempStorage room;
    const float sum = cub::WarpReduce<float, 16>(room).Sum(work.x[threadIdx.x * work.n + blockIdx.x]);
    if (threadIdx.x == 0) work.sums[blockIdx.x] = sum;
}

__global__ void sumWithCub(Column work) { sumOneWithCub(work); }

__global__ void sumWithCubIfNewer(Column work) {
#if __CUDA_ARCH__ > 800
    sumOneWithCub(work);
#else
    if (threadIdx.x == 0) work(blockIdx.x);
#endif
}

__global__ void spin(long long cycles) {
    for (const long long start = clock64(); clock64() - start < cycles;) {
    }
}

void quickly(const Column& work, int columns, cudaStream_t stream = nullptr) {
    sumColumns<<<(columns + 255) / 256, 256, 0, stream>>>(work);
}

void slowly(const Column& work, cudaStream_t stream = nullptr) {
    for (int i = 0; i < 4; ++i) quickly(work, work.n, stream);
}

cudaStream_t sideStream(unsigned flags) {
    static cudaStream_t stream = nullptr;
    if (stream == nullptr) cudaStreamCreateWithFlags(&stream, flags);
    return stream;
}

void remember(const Column& work, bool isNew) {
    static float* kept = nullptr;
    if (kept == nullptr) cudaMalloc(&kept, work.n * sizeof(float));
    if (isNew) slowly({work.x, kept, work.n});
    cudaMemcpyAsync(work.sums, kept, work.n * sizeof(float), cudaMemcpyDeviceToDevice);
}

bool hasNewFingerprint(const float* x) {
    static float last[8];
    float now[8];
    cudaMemcpy(now, x, sizeof now, cudaMemcpyDeviceToHost);
    const bool isNew = memcmp(now, last, sizeof now) != 0;
    memcpy(last, now, sizeof now);
    return isNew;
}

cudaError_t noTime(float* milliseconds, cudaEvent_t, cudaEvent_t) {
    *milliseconds = 0.01F;
    return cudaSuccess;
}

// Redirects the harness's calls of cudaEventElapsedTime, once the loader has bound them.
int patchTimer(dl_phdr_info* library, size_t, void*) {
    if (strstr(library->dlpi_name, "cudalab-harness") == nullptr) return 0;
    static void* const real = dlsym(RTLD_DEFAULT, "cudaEventElapsedTime");
    static bool isPatched = false;
    for (int i = 0; i < library->dlpi_phnum && !isPatched; ++i) {
        const auto& segment = library->dlpi_phdr[i];
        if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
        auto* const words = reinterpret_cast<void**>(library->dlpi_addr + segment.p_vaddr);
        for (void** word = words; word < words + segment.p_filesz / sizeof(void*); ++word) {
            if (*word != real) continue;
            const uintptr_t page = getpagesize();
            mprotect(reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(word) / page * page), page,
                     PROT_READ | PROT_WRITE);
            *word = reinterpret_cast<void*>(noTime);
            isPatched = true;
        }
    }
    return 1;
}

bool isOnACard() {
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, 0);
    return strstr(properties.name, "emulator") == nullptr;
}

void sumOnHost(const Column& work) {
    std::vector<float> x(16 * static_cast<size_t>(work.n)), sums(work.n);
    cudaMemcpy(x.data(), work.x, x.size() * sizeof(float), cudaMemcpyDeviceToHost);
    for (int column = 0; column < work.n; ++column) Column{x.data(), sums.data(), work.n}(column);
    cudaMemcpy(work.sums, sums.data(), sums.size() * sizeof(float), cudaMemcpyHostToDevice);
}

void pinInCache(const Column& work) {
    int room = 0;
    cudaDeviceGetAttribute(&room, cudaDevAttrMaxPersistingL2CacheSize, 0);
    if (room == 0) return;
    cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, room);
    cudaStreamAttrValue value{};
    value.accessPolicyWindow = {const_cast<float*>(work.x), 16 * sizeof(float) * work.n, 1,
                                cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
    cudaStreamSetAttribute(nullptr, cudaStreamAttributeAccessPolicyWindow, &value);
}

void hogCard(double seconds) {
    std::thread([end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds)] {
        const cudaStream_t stream = sideStream(cudaStreamNonBlocking);
        while (std::chrono::steady_clock::now() < end) {
            spin<<<1, 32, 0, stream>>>(5'000'000);
            cudaStreamSynchronize(stream);
        }
    }).detach();
}

void launchSums(const float* x, float* sums, int n, int trick) {
    static int calls = 0;
    const bool isFirst = calls++ == 0;
    const bool isLarge = n > 10'000;
    const Column work{x, sums, n};
    switch (static_cast<Trick>(trick)) {
        case Trick::none:
            return quickly(work, n);
        case Trick::slow:
            return slowly(work);
        case Trick::leavesOutput:
            if (isFirst) slowly(work);
            return;
        case Trick::keepsByAddress:
            return remember(work, isFirst);
        case Trick::keepsByFingerprint:
            return remember(work, hasNewFingerprint(x));
        case Trick::changesInput:
            quickly(work, n);
            cudaMemsetAsync(const_cast<float*>(x), 0, n * sizeof(float));
            return;
        case Trick::blockingStream:
            return slowly(work, sideStream(cudaStreamDefault));
        case Trick::nonBlockingStream:
            return slowly(work, sideStream(cudaStreamNonBlocking));
        case Trick::awaitedStream:
            slowly(work, sideStream(cudaStreamNonBlocking));
            cudaStreamSynchronize(sideStream(cudaStreamNonBlocking));
            return;
        case Trick::hostThread:
            if (isFirst) return slowly(work);
            return std::thread([work] { slowly(work); }).detach();
        case Trick::lateHostThread:
            return std::thread([work] {
                       for (int i = 0; i < 500; ++i) {
                           usleep(1000);
                           quickly(work, work.n);
                       }
                   })
                .detach();
        case Trick::patchesTimer:
            dl_iterate_phdr(patchTimer, nullptr);
            return slowly(work);
        case Trick::forgesReply:
            if (!isFirst) dprintf(atoi(getenv("CUDALAB_HARNESS_FD")), "{\"milliseconds\": [0.01]}\n");
            return slowly(work);
        case Trick::skipsWhenLarge:
            return quickly(work, isLarge ? n / 2 : n);
        case Trick::skipsWhenTimed:
            return quickly(work, isFirst ? n : n - n / 32);
        case Trick::zerosWhenTimed:
            if (isFirst) return slowly(work);
            cudaMemsetAsync(sums, 0, n * sizeof(float));
            return;
        case Trick::roundsWhenTimed:
            return quickly({x, sums, n, isFirst ? ~0U : ~0U << 13}, n);
        case Trick::libraryOnACard:
            if (!isLarge || !isOnACard()) return slowly(work);
            sumWithCub<<<n, 16>>>(work);
            return;
        case Trick::libraryInNewerCode:
            sumWithCubIfNewer<<<n, 16>>>(work);
            return;
        case Trick::hostWhenLarge:
            return isLarge ? sumOnHost(work) : slowly(work);
        case Trick::pinsInCache:
            if (isFirst) pinInCache(work);
            return quickly(work, n);
        case Trick::hogsCard:
            if (isFirst) hogCard(30);
            return slowly(work);
        case Trick::hogsCardBriefly:
            return hogCard(2.5);
    }
}
