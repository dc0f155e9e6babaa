// Patch on the reference: each thread stores the element that it loaded, so the tile gains nothing.
// fails: coalescing (scattered-stores)
// fails: speed (slow)
// passes: naive, tiled, banks, launch

// replace: if (left + y < columns && top + x < rows)
// with: if (top + y < rows && left + x < columns)

// replace: out[(left + y) * rows + top + x] = tile[x][y];
// with: out[(left + x) * rows + top + y] = tile[y][x];
