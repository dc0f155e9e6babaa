// Patch on the reference: threads past the end vote on a 0, which is above a negative threshold.
// fails: count (wrong-result)
// passes: any-order, scatter, ballots, launch
// replace: __syncthreads_count(i < n && x[i] > threshold)
// with: __syncthreads_count((i < n ? x[i] : 0) > threshold)
