// Patch on the reference: values past element_count are dropped without a word.
// fails: program (bad-input-accepted)
// passes: kernel, memory, free, compute

// replace: if (found == n) return;
// with: if (found >= n) return;
