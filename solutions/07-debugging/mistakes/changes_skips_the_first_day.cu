// Patch on the reference: the bad read is gone, and so is the first result.
// fails: changes (nothing-written)
// passes: totals, count, reverse, peak

// replace: if (i < n) changes[i] = i == 0 ? 0 : x[i] - x[i - 1];
// with: if (i > 0 && i < n) changes[i] = x[i] - x[i - 1];
