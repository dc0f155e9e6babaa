// Patch on the reference: the sum starts at 0, and is then added to what was there.
// fails: totals (uninitialized-read)
// passes: changes, count, reverse, peak

// replace: totals[week] = total;
// with: totals[week] += total;
