// Patch on the reference: zero is the neutral element of a sum alone.
// fails: fold (wrong-result)
// passes: map, chunks, memory, files
// says: with mul

// replace: double result = values[0];
// with: double result = 0;
// replace: int column = 1;
// with: int column = 0;
