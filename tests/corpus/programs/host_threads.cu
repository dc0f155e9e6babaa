// Several host threads, each with a stream and buffers of its own.
#include <thread>
#include "testbed.cuh"
__global__ void add(int* data, int amount) { data[threadIdx.x] += amount * threadIdx.x; }
int main() {
    int results[4];
    std::vector<std::thread> threads;
    for (int id = 0; id < 4; ++id)
        threads.emplace_back([&results, id] {
            cudaStream_t stream;
            cudaStreamCreate(&stream);
            Array<int> data(zeros(64));
            for (int i = 0; i < 10; ++i) add<<<1, 64, 0, stream>>>(data, id + i);
            cudaStreamSynchronize(stream);
            results[id] = data.read()[63];
            cudaStreamDestroy(stream);
        });
    for (std::thread& thread : threads) thread.join();
    for (int result : results) std::printf("%d\n", result);
}
