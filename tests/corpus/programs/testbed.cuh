// What most of the programs need: seeded inputs, device arrays that free themselves, and a short proof of a result.
#pragma once
#include <cstdio>
#include <vector>
inline std::vector<unsigned> randomNumbers(size_t count, unsigned bound, unsigned seed = 1) {
    std::vector<unsigned> numbers(count);
    for (unsigned& number : numbers) number = ((seed = seed * 1664525 + 1013904223) >> 8) % bound;
    return numbers;
}
template <class T>
struct Array {
    T* data;
    size_t size;
    explicit Array(size_t count) : size(count) { cudaMalloc(&data, size * sizeof(T)); }
    template <class From>
    Array(const std::vector<From>& from) : Array(from.size()) {
        cudaMemcpy(data, std::vector<T>(from.begin(), from.end()).data(), size * sizeof(T), cudaMemcpyHostToDevice);
    }
    Array(const Array&) = delete;
    ~Array() { cudaFree(data); }
    operator T*() const { return data; }
    std::vector<T> read() const {
        std::vector<T> host(size);
        cudaMemcpy(host.data(), data, size * sizeof(T), cudaMemcpyDeviceToHost);
        return host;
    }
    // Prints the ends, and a hash of every byte.
    void show(const char* name) const {
        std::vector<T> host = read();
        unsigned hash = 2166136261u;
        for (size_t i = 0; i < size * sizeof(T); ++i)
            hash = (hash ^ reinterpret_cast<unsigned char*>(host.data())[i]) * 16777619;
        std::printf("%s: %.10g ... %.10g, hash %08x, %s\n", name, double(host.front()), double(host.back()), hash,
                    cudaGetErrorName(cudaGetLastError()));
    }
};
inline std::vector<unsigned> zeros(size_t count) { return std::vector<unsigned>(count); }
__device__ inline int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }
