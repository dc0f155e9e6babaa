// Patch on the reference: the negation is taken from an element that nothing has written yet.
// fails: kernel (uninitialized-read)
// passes: memory, free, compute, program

// replace: negation[i] = -result;
// with: negation[i] = -negation[i];
