// Patch on the reference: the last plane loads a point above itself.
// fails: coarsened (out-of-bounds)
// passes: naive, launch, simulate

// replace: z + 1 < nz ? in[i + plane] : 0
// with: in[i + plane]
