// Patch on the reference: a float has too few digits for six decimals.
// fails: map (low-precision)
// passes: fold, chunks, memory, files

// replace: exp(values[i])
// with: expf(values[i])
