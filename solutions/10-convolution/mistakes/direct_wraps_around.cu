// Patch on the reference: only the flat index is guarded, so a window at the side reaches into the next row.
// fails: direct (wrong-result)
// passes: filter, tiled, halo, launch, speed

// replace: if (y >= 0 && y < height && x >= 0 && x < width) sum
// with: if (y * width + x >= 0 && y * width + x < width * height) sum
