// Patch on the reference: the read and the write are still two steps.
// fails: count (wrong-result)
// passes: changes, totals, reverse, peak

// replace: atomicAdd(count, 1);
// with: *static_cast<volatile int*>(count) += 1;
