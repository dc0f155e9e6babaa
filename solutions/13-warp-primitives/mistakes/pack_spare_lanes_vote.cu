// Patch on the reference: lanes past the end vote on a 0, which is above a negative threshold.
// fails: pack (wrong-result)
// passes: ballot, differences, rows, tickets
// replace: i < n && x[i] > threshold
// with: (i < n ? x[i] : 0) > threshold
