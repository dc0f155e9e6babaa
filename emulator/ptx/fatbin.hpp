// The fat binary: the container in which nvcc embeds device code in a program.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace cudalab::ptx {

// The PTX texts in one fat binary, or in several that stand end to end (a program built with -rdc has one for each
// source file). Of the same code built for several architectures, it gives what suits the emulated device best.
// Throws Malformed, or Unsupported if a fat binary has only machine code or compressed PTX.
std::vector<std::string> ptxUnits(std::span<const std::byte> fatbin);

}  // namespace cudalab::ptx
