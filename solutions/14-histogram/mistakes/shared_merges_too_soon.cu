// Patch on the reference: no barrier lies between the counting and the merging.
// fails: shared (shared-race)
// passes: global, privatised, launch
// replace: __syncthreads();  // no bin is read until every thread has counted
// with:
