// Patch on the reference: a column of the tile lies in one bank.
// fails: banks (bank-conflicts)
// fails: speed (slow)
// passes: naive, tiled, coalescing, launch

// replace: [tileSize + 1]
// with: [tileSize]
