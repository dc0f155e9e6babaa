// Patch on the reference: b is read from global memory for every product.
// fails: reuse (no-reuse)
// fails: speed (slow)
// passes: naive, tiled, launch

// replace: i < tileSize; ++i) sum += tileA[y][i] * tileB[i][x];
// with: i < tileSize && start + i < k && column < n; ++i) sum += tileA[y][i] * b[(start + i) * n + column];
