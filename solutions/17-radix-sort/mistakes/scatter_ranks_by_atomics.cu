// Patch on the reference: an atomic hands out the ranks, in whatever order the lanes reach it.
// fails: scatter (unstable)
// passes: count, staging, launch
// replace: const unsigned rank = __popc(peers & ((1U << lane) - 1));
// with:
// replace: if (rank == 0) table[digit][warp] = __popc(peers);
// with: const unsigned rank = atomicAdd(&table[digit][warp], 1);
