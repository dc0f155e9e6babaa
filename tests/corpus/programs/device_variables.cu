// __device__ and __constant__ variables: initial values, pointers among them, and the calls that reach them.
#include "testbed.cuh"
__device__ int primes[6] = {2, 3, 5, 7};
__device__ int* third = &primes[2];
__device__ double untouched[4];
__constant__ char text[] = "constant";
#pragma pack(push, 1)
struct Packed {
    char tag;
    int* pointer;
};
#pragma pack(pop)
__device__ Packed packed = {'p', &primes[1]};
__device__ int nextId() {
    static int id = 100;
    return atomicAdd(&id, 1);
}
__global__ void use(int* out) {
    static const int squares[] = {0, 1, 4, 9, 16, 25};
    int t = threadIdx.x;
    out[t] = primes[t] + *third + text[t] + int(untouched[t % 4]) + *packed.pointer + squares[t];
    if (t == 0) out[6] = nextId();
}
int main() {
    Array<int> out(7);
    use<<<1, 6>>>(out);
    out.show("initial");
    int more[2] = {11, 13}, *address;
    size_t bytes;
    cudaMemcpyToSymbol(primes, more, sizeof more, 4 * sizeof(int));
    cudaGetSymbolAddress(reinterpret_cast<void**>(&address), primes);
    cudaGetSymbolSize(&bytes, primes);
    cudaMemset(address + 2, 0, sizeof(int));
    use<<<1, 6>>>(out);
    out.show("changed");
    cudaMemcpyFromSymbol(more, primes, sizeof more, 3 * sizeof(int));
    std::printf("%zu %d %d\n", bytes, more[0], more[1]);
}
