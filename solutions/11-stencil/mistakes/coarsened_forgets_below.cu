// Patch on the reference: `below` is never passed along.
// fails: coarsened (wrong-result)
// passes: naive, reuse, launch, simulate

// replace: below = here;
// with:
