#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/linker.hpp"
#include "compiler/program.hpp"

namespace cudalab {

// Where each parameter of a kernel starts, and then where the last one ends.
std::vector<uint32_t> parameterOffsets(const ptx::Function& kernel);

// Instructions with an effect are left without a handler, for the engine to supply. A `debug` program keeps every
// copy, and knows which registers start undefined and which branches bypass a barrier.
std::unique_ptr<Program> compile(const Linker& linker, const Linker::Symbol& kernel,
                                 const std::vector<std::string>& libraryFolders, bool debug);

}  // namespace cudalab
