// Patch on the reference: the clearing assumes at least 256 threads.
// fails: shared (uninitialized-read)
// passes: global, privatised, launch
// replace: for (unsigned bin = threadIdx.x; bin < binCount; bin += blockDim.x) ownBins[bin] = 0;
// with: if (threadIdx.x < binCount) ownBins[threadIdx.x] = 0;
