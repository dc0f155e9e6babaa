#pragma once

#include <cstddef>

namespace cudalab::client {

// How much the kernels' own malloc may hand out, as cudaDeviceSetLimit left it.
size_t heapLimit();

}  // namespace cudalab::client
