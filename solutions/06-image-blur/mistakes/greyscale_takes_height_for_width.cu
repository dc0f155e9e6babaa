// Patch on the reference: a row is taken to be `height` long.
// fails: greyscale (partly-written)
// passes: launch-greyscale, blur, launch-blur

// replace: pixel = row * width + column
// with: pixel = row * height + column
