// Patch on the reference: a level's writes do not wait for the reads of the level before.
// fails: one-block (shared-race)
// passes: doubling, tiles, shuffles, offsets, launch, speed
// replace: __syncthreads();  // and read before the next level overwrites it
// with:
