#pragma once

#include "compiler/program.hpp"

namespace cudalab {

// Gives each instruction with an effect its handler.
void bindHandlers(Program& program);

}  // namespace cudalab
