// Patch on the reference: threads count with a plain ++.
// fails: global (global-race)
// passes: shared, privatised, launch, speed
// replace: atomicAdd(&bins[x[i]], 1);
// with: ++bins[x[i]];
