// Patch on the reference: a chunk ends after a round number of values, in the middle of a row.
// fails: chunks (split-row)
// passes: fold, map, memory, files

// replace: values(chunkRows * columns);
// with: values(std::max(chunkValues, columns));
