// Patch on the reference: a library does the adding.
// fails: launch (library)
// passes: kernel, timing, validation, report
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

// BEGIN launch
thrust::transform(thrust::device, a, a + n, b, c, cuda::std::plus<unsigned>());
// END launch
