// Patch on the reference: places outside the image get no 0.
// fails: tiled (uninitialized-read)
// passes: filter, direct, halo, launch

// replace: staged[i][j] = y >= 0 && y < height && x >= 0 && x < width ? in[y * width + x] : 0;
// with: if (y >= 0 && y < height && x >= 0 && x < width) staged[i][j] = in[y * width + x];
