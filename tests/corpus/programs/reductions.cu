// The ladder of reductions, from divergent pairs to shuffles and an atomic.
#include "testbed.cuh"
enum Rung { divergent, strided, sequential, lastWarp, shuffles };
template <Rung rung>
__global__ void sum(const int* in, int n, int* total) {
    extern __shared__ int s[];
    unsigned t = threadIdx.x;
    int mine = 0;
    for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) mine += in[i];
    if (rung == shuffles) {
        for (int k = 16; k > 0; k /= 2) mine += __shfl_down_sync(~0u, mine, k);
        if (t % 32 == 0) s[t / 32] = mine;
        __syncthreads();
        if (t >= 32) return;
        mine = __reduce_add_sync(~0u, t < blockDim.x / 32 ? s[t] : 0);
        if (t == 0) atomicAdd(total, mine);
        return;
    }
    s[t] = mine;
    __syncthreads();
    for (unsigned k = 1; rung <= strided && k < blockDim.x; k *= 2) {
        if (rung == divergent && t % (2 * k) == 0) s[t] += s[t + k];
        if (rung == strided && 2 * k * t < blockDim.x) s[2 * k * t] += s[2 * k * t + k];
        __syncthreads();
    }
    for (unsigned k = blockDim.x / 2; rung >= sequential && k > (rung == lastWarp ? 32 : 0); k /= 2) {
        if (t < k) s[t] += s[t + k];
        __syncthreads();
    }
    if (rung == lastWarp && t < 32) {
        mine = s[t];
        for (int k = 32; k > 0; k /= 2) {
            mine += s[t + k];
            __syncwarp();
            s[t] = mine;
            __syncwarp();
        }
    }
    if (t == 0) atomicAdd(total, s[0]);
}
int main() {
    Array<int> in(randomNumbers(10007, 1000));
    for (auto kernel : {sum<divergent>, sum<strided>, sum<sequential>, sum<lastWarp>, sum<shuffles>}) {
        Array<int> total(zeros(1));
        kernel<<<9, 256, 256 * sizeof(int)>>>(in, 10007, total);
        total.show("sum");
    }
}
