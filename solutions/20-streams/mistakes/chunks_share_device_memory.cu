// Patch on the reference: chunks that run at once all use the start of onDevice.
// fails: chunks (global-race)
// passes: pinned, queue, graph, replay

// replace: onDevice + first
// with: onDevice
