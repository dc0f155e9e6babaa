// fread fills one pinned buffer while the other is being copied. The two are halves of one allocation, and share a
// page.
#include "testbed.cuh"
constexpr int chunk = 1500;
__global__ void add(const unsigned* in, int n, unsigned* total) {
    if (globalIndex() < n) atomicAdd(total, in[globalIndex()]);
}
int main() {
    std::FILE* file = std::tmpfile();
    std::vector<unsigned> numbers = randomNumbers(10000, 1000);
    std::fwrite(numbers.data(), sizeof(unsigned), numbers.size(), file);
    std::rewind(file);
    unsigned* pinned;
    cudaMallocHost(&pinned, 2 * chunk * sizeof(unsigned));
    Array<unsigned> staged(2 * chunk), total(zeros(1));
    cudaStream_t streams[2];
    for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
    for (int side = 0;; side ^= 1) {
        cudaStreamSynchronize(streams[side]);
        int n = std::fread(pinned + side * chunk, sizeof(unsigned), chunk, file);
        if (n == 0) break;
        cudaMemcpyAsync(staged + side * chunk, pinned + side * chunk, n * sizeof(unsigned), cudaMemcpyHostToDevice,
                        streams[side]);
        add<<<(n + 255) / 256, 256, 0, streams[side]>>>(staged + side * chunk, n, total);
    }
    total.show("total");
    std::printf("read error %d\n", std::ferror(file));
    for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
    cudaFreeHost(pinned);
    std::fclose(file);
}
