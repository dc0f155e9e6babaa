// Handlers for what PTX leaves implicit: copies, parts of rows and address spaces.
#pragma once

#include "isa/lanes.hpp"

namespace cudalab::glue {

// The mode of extract and insert.
inline uint32_t field(uint32_t byteOffset, uint32_t bytes, bool isSigned = false) {
    return byteOffset * 8 | bytes * 8 << 8 | static_cast<uint32_t>(isSigned) << 16;
}

void copy(Lanes& lanes, const Instruction& instruction);
void invert(Lanes& lanes, const Instruction& instruction);
void signOf(Lanes& lanes, const Instruction& instruction);
void extract(Lanes& lanes, const Instruction& instruction);  // <- row
void insert(Lanes& lanes, const Instruction& instruction);   // <- row, part
void equalsMode(Lanes& lanes, const Instruction& instruction);
void hasTag(Lanes& lanes, const Instruction& instruction);  // <- high word; mode: the tag
void addMode(Lanes& lanes, const Instruction& instruction);

}  // namespace cudalab::glue
