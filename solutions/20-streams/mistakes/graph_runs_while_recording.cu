// Patch on the reference: the launches go to another stream than the captured one, so they run at once.
// fails: graph (ran-early)
// passes: pinned, queue, chunks, overlap, replay

// replace: cudaStream_t stream;  // the default stream cannot be captured
// with: cudaStream_t stream, other; CUDA_CHECK(cudaStreamCreate(&other));
// replace: ++pass) launchSoften(onDevice, n, stream);
// with: ++pass) launchSoften(onDevice, n, other);
