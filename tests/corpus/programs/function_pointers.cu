// Indirect calls from a table and from a pointer that the host fetched, structs by value, and a dense switch.
#include "testbed.cuh"
using Operation = int (*)(int, int);
__device__ int plus(int a, int b) { return a + b; }
__device__ int times(int a, int b) { return a * b; }
__device__ int larger(int a, int b) { return max(a, b); }
__device__ Operation table[] = {plus, times, larger};
__constant__ Operation chosen = times;
struct Mixed {
    char small;
    double wide;
    int many[5];
};
__device__ __noinline__ Mixed turned(Mixed in, int by) {
    Mixed out{char(in.small + 1), in.wide * 2};
    for (int i = 0; i < 5; ++i) out.many[i] = in.many[(i + by) % 5];
    return out;
}
__global__ void apply(int* data, Operation last, Mixed mixed) {
    int t = threadIdx.x, value = table[t % 3](data[t], t);
    switch (value % 9) {
        case 0:
            value += 11;
            break;
        case 1:
            value = plus(value, data[t]);
            break;
        case 2:
            value ^= 0x55;
        case 3:
            value <<= 2;
            break;
        case 4:
            value /= 3;
            break;
        case 5:
            data[t] = -1;
            return;
        case 6:
            value = __popc(value);
            break;
        case 7:
            value = -value;
            break;
    }
    mixed = turned(mixed, t);
    data[t] = last(value, mixed.many[1] + mixed.small + int(mixed.wide));
}
int main() {
    Array<int> data(randomNumbers(96, 100));
    Operation last;
    cudaMemcpyFromSymbol(&last, chosen, sizeof last);
    apply<<<1, 96>>>(data, last, {1, 2.5, {1, 2, 3, 4, 5}});
    data.show("applied");
}
