// Patch on the reference: it is right, but each thread stores the key that it loaded.
// fails: staging (scattered)
// passes: count, scatter, launch
// replace: const unsigned stagedKey = staged[threadIdx.x];
// with: const unsigned stagedKey = key;
// replace: + threadIdx.x - table[stagedDigit][0]
// with: + table[digit][warp] + rank - table[digit][0]
