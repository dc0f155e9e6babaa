// This folder is compiled twice. The second time, NVIDIA's header gives its functions the names that a program built
// with --default-stream per-thread calls, and the null stream is the thread's own.
#pragma once

#include "client/capture.hpp"

// Unnamed, since the two builds differ.
namespace {

inline uint64_t streamOf(cudaStream_t stream) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    if (stream == nullptr) stream = cudaStreamPerThread;
#endif
    return cudalab::client::idOf(stream);
}

}  // namespace
