// Patch on the reference: after an odd number of steps, the result stays in `spare`.
// fails: simulate (wrong-result)
// passes: naive, coarsened, reuse, launch, speed

// replace: if (from != field)
// with: if (false)
