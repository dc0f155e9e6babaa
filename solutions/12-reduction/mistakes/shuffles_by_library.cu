// Patch on the reference: a library sums the warp. The kernel is right and fast, and it is not the student's.
// fails: shuffles (library)
// passes: one-block, tree, many-blocks, atomics, launch
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

// BEGIN shuffles-warp
namespace cg = cooperative_groups;
return cg::reduce(cg::tiled_partition<lanes>(cg::this_thread_block()), value, cg::plus<float>());
// END shuffles-warp
