// C as tutorials write it: no common, no main, no const, its own macros, and plenty of printing.
#include <stdio.h>
#include <stdlib.h>

#define N 1024
#define add(x, y) ((x) + (y))
#define cudaCheck(call)                                       \
    if ((call) != cudaSuccess) {                              \
        fprintf(stderr, "CUDA error at line %d\n", __LINE__); \
        exit(1);                                              \
    }

extern "C" __global__ void vecAdd(unsigned* a, unsigned* b, unsigned* c, int n) {
    int id = threadIdx.x + blockDim.x * blockIdx.x;
    if (id >= n) return;
    if (id == 0 && n < N) printf("hello from the device\n");
    c[id] = add(a[id], b[id]);
}

extern "C" void launchVecAdd(unsigned* a, unsigned* b, unsigned* c, int n) {
    dim3 block(256), grid((unsigned)ceil(n / 256.0));
    if (n < N) printf("launching %u blocks\n", grid.x);
    vecAdd<<<grid, block>>>(b, a, c, n);
    cudaCheck(cudaDeviceSynchronize());
}

double timeVecAdd(unsigned* a, unsigned* b, unsigned* c, int n) {
    cudaEvent_t events[2];
    float ms;
    for (int i = 0; i < 2; i++) cudaEventCreate(&events[i]);
    cudaEventRecord(events[0], 0);
    vecAdd<<<n / N + 1, N>>>(a, b, c, n);
    cudaEventRecord(events[1], 0);
    cudaDeviceSynchronize();
    cudaEventElapsedTime(&ms, events[0], events[1]);
    return ms;
}

int validate(unsigned* a, unsigned* b, unsigned* c, int n) {
    int errors = 0;
    while (n--) {
        if (c[n] - b[n] != a[n]) printf("mismatch %d at %d\n", ++errors, n);
    }
    return !errors;
}

int report(int valid, double kernelMs, double hostMs) {
    fprintf(valid ? stdout : stderr, "%f ms, %f ms. Results are %sVALID!", kernelMs, hostMs, valid ? "" : "IN");
    return valid ? 0 : -1;
}
