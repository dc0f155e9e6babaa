// Patch on the reference: the second kernel is right, but counts in global memory too.
// fails: privatised (many-atomics)
// fails: speed (slow)
// passes: global, shared, launch
// replace: atomicAdd(&ownBins[x[i]], 1);
// with: atomicAdd(&bins[x[i]], 1);
