#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(stepNaive, float*, float*, int, int, int, float);
CUDALAB_KERNEL(stepCoarsened, float*, float*, int, int, int, float);
CUDALAB_FUNCTION(launchStep, float*, float*, int, int, int, float);
CUDALAB_FUNCTION(simulate, float*, float*, int, int, int, float, int);

// Lets simulate be judged beside a faulty launchStep or kernel: in their place, a step adds 1 to every point.
__global__ void cudalabAddOne(const float* in, float* out, int count) {
    for (int i = threadIdx.x; i < count; i += blockDim.x) out[i] = in[i] + 1;
}
extern "C" void cudalabCountingStep(const float* in, float* out, int nx, int ny, int nz, float) {
    cudalabAddOne<<<1, 256>>>(in, out, nx * ny * nz);
}
