// Patch on the reference: x covers the height, and y the width.
// fails: launch-blur (partly-written)
// passes: greyscale, launch-greyscale, blur

// replace: blur<<<grid, block>>>
// with: blur<<<dim3(grid.y, grid.x), block>>>
