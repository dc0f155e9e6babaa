// Patch on the reference: the grid has a limit, and the kernel no loop over rows. A library may add up a warp.
// fails: launch (partly-written)
// passes: threads, warps, coalescing
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

// replace: (rows + rowsInBlock - 1) / rowsInBlock
// with: min((rows + rowsInBlock - 1) / rowsInBlock, 4096)
// replace: for (int gap = lanes / 2; gap > 0; gap /= 2) sum += __shfl_down_sync(allLanes, sum, gap);
// with: sum = cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), sum, cg::plus<float>());
