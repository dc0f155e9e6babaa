// Patch on the reference: a partial warp is taken to cost only its threads.
// fails: occupancy (wrong-result)
// passes: patches, registers, reuse, launch, speed

// replace: min(64, 4 * warpsInQuarter) / warps
// with: min(64, 4 * warpsInQuarter) * 32 / threads
