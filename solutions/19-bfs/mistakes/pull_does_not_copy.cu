// Patch on the reference: only the newly reached vertices are written.
// fails: pull (nothing-written)
// passes: push, search, work

// replace: after[v] = result;
// with: if (result != before[v]) after[v] = result;
