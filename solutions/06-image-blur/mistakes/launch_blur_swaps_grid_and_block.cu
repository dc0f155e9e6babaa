// Patch on the reference: the grid and the block have changed places, which works until the picture is large.
// fails: launch-blur (invalid-launch)
// passes: greyscale, launch-greyscale, blur
// says: blur would not start

// BEGIN launch-blur
const dim3 block(32, 32);
const dim3 grid((width + 31) / 32, (height + 31) / 32);
blur<<<block, grid>>>(in, out, width, height, radius);
// END launch-blur
