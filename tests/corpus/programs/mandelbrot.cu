// Loops of very uneven length, in arithmetic that no compiler may fuse, so that every bit is fixed.
#include "testbed.cuh"
__global__ void escape(short* out) {
    float cx = __fmaf_rn(globalIndex(), 3.0f / 64, -2), cy = __fmaf_rn(blockIdx.y * 8 + threadIdx.y, 2.0f / 48, -1);
    float x = 0, y = 0;
    int steps = 0;
    for (; steps < 200 && __fmaf_rn(x, x, __fmul_rn(y, y)) < 4; ++steps) {
        float next = __fmaf_rn(x, x, __fmaf_rn(-y, y, cx));
        y = __fmaf_rn(2 * x, y, cy);
        x = next;
    }
    out[(blockIdx.y * 8 + threadIdx.y) * 64 + globalIndex()] = steps;
}
int main() {
    Array<short> out(64 * 48);
    escape<<<dim3(8, 6), dim3(8, 8)>>>(out);
    out.show("steps");
}
