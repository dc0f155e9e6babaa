// Patch on the reference: sizeof gives the size of the pointer, so two weights arrive.
// fails: filter (wrong-result)
// passes: direct, tiled, halo, launch, speed

// replace: sizeof filter
// with: sizeof weights
