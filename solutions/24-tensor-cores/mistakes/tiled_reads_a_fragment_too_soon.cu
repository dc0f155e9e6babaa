// Patch on the reference: a lane reads what other lanes stored, with nothing to make it wait for them.
// fails: tiled (shared-race)
// passes: fragments, tensor, reuse, launch

// replace: __syncwarp();  // every lane's
// with: // every lane's
