// Patch on the reference: the first pass writes to `sorted`, so the last one does not.
// fails: launch (wrong-result)
// passes: count, scatter, staging
// replace: from == spare ? sorted : spare
// with: from == sorted ? spare : sorted
