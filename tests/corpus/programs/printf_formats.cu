// Device printf: conversions, flags and widths, its result, and when its output appears among the host's.
#include <cassert>
#include <cstdio>
__device__ const char* names[] = {"zero", "one"};
__global__ void formats(int n) {
    assert(n == 1);
    printf("no arguments, 100%%\n");
    printf("%d %i %u %x %X %#o %c|\n", -5, 7, 4000000000u, 255, 255, 8, 'q');
    printf("%5d|%-5d|%05d|%+d|% d|%.3d|%hd\n", 42, 42, 42, 42, 42, 7, short(-3));
    printf("%ld %lld %llu %llx %lu\n", -1L << 40, -1LL << 62, ~0ULL, 1ULL << 63, sizeof(double));
    printf("%f %.2f %10.3e %g %G %a %lf\n", 1.5f, 2.0 / 3, 12345.678, 1e-5, 1e20, 0.75, -0.0);
    printf("%d %f %d %lld %c %f\n", 1, 2.0, 3, 4LL, '5', 6.0f);
    printf("%s|%8s|%-8s|%.2s|\n", names[n], "right", "left", "cut");
    printf("%f %f\n", 1.0f / (n - 1), -1.0 / (n - 1));
    int count = printf("%d %d %d\n", 1, 2, 3);
    printf("that took %d arguments\n", count);
}
__global__ void lanes() { printf("lane %d\n", threadIdx.x); }
int main() {
    std::printf("before\n");
    formats<<<1, 1>>>(1);
    cudaDeviceSynchronize();
    std::printf("between\n");
    lanes<<<1, 4>>>();
    cudaDeviceSynchronize();
    std::printf("after\n");
}
