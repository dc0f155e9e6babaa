#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_FUNCTION(setFilter, float*);
CUDALAB_KERNEL(convolveDirect, float*, float*, int, int);
CUDALAB_KERNEL(convolveTiled, float*, float*, int, int);
CUDALAB_FUNCTION(launchConvolve, float*, float*, int, int);

// The grader has its own way to and from `filter`, so that the kernels are judged without setFilter.
constexpr size_t cudalabFilterBytes = 7 * 7 * sizeof(float);
void cudalabReadFilter(float* weights) { cudaMemcpyFromSymbol(weights, filter, cudalabFilterBytes); }
void cudalabWriteFilter(float* weights) { cudaMemcpyToSymbol(filter, weights, cudalabFilterBytes); }
CUDALAB_FUNCTION(cudalabReadFilter, float*);
CUDALAB_FUNCTION(cudalabWriteFilter, float*);

// What is timed. It copies only new weights, so that the samples are of launchConvolve alone.
template <typename Size>
auto cudalabConvolveWith(float* weights, float* in, float* out, Size width,
                         Size height) -> decltype(launchConvolve(in, out, width, height)) {
    static float last[7 * 7];
    if (__builtin_memcmp(last, weights, sizeof last) != 0) cudalabWriteFilter(weights);
    __builtin_memcpy(last, weights, sizeof last);
    return launchConvolve(in, out, width, height);
}
CUDALAB_ADAPTED(timedConvolve, cudalabConvolveWith, float*, float*, float*, int, int);
