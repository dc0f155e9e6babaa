// Patch on the reference: a tree leaves the maximum in lane 0 alone.
// fails: rows (wrong-result)
// passes: pack, differences, butterfly, tickets
// replace: __shfl_xor_sync(allLanes, largest, bit)
// with: __shfl_down_sync(allLanes, largest, bit)
