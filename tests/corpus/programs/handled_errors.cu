// Calls that fail, in a program that looks at each error and carries on: not a finding.
#include <cstdio>
__global__ void set(int* out) { out[threadIdx.x] = 5; }
void say(const char* what, cudaError_t error) {
    if (error != cudaSuccess)
        std::printf("%s: %s (%s)\n", what, cudaGetErrorName(error), cudaGetErrorString(error));
    else
        std::printf("%s: fine\n", what);
}
int main() {
    int *d = nullptr, h[64] = {};
    say("huge allocation", cudaMalloc(&d, size_t(1) << 50));
    say("peek", cudaPeekAtLastError());
    say("last", cudaGetLastError());
    say("last again", cudaGetLastError());
    say("device 99", cudaSetDevice(99));
    say("last", cudaGetLastError());
    say("allocation", cudaMalloc(&d, 1024 * sizeof(int)));
    for (int threads = 2048;; threads /= 2) {
        set<<<1, threads>>>(d);
        cudaError_t error = cudaGetLastError();
        say("launch", error);
        if (error == cudaSuccess) break;
    }
    say("copy", cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
    cudaEvent_t never;
    float ms;
    cudaEventCreate(&never);
    say("time of an unrecorded event", cudaEventElapsedTime(&ms, never, never));
    say("last", cudaGetLastError());
    cudaEventDestroy(never);
    say("free of null", cudaFree(nullptr));
    say("free", cudaFree(d));
    std::printf("%d\n", h[63]);
}
