#include "isa/glue.hpp"

namespace cudalab::glue {
namespace {

template <class Function>
void map(Lanes& lanes, const Instruction& instruction, Function function) {
    const Row& input = lanes.read(instruction.rows[1]);
    lanes.write(instruction.rows[0], rowOf([&](uint32_t lane) { return function(input[lane]); }));
}

uint32_t shiftOf(uint32_t mode) { return mode & 0xff; }
uint32_t unusedBits(uint32_t mode) { return 32 - (mode >> 8 & 0xff); }

}  // namespace

void copy(Lanes& lanes, const Instruction& instruction) {
    map(lanes, instruction, [](uint32_t value) { return value; });
}

void invert(Lanes& lanes, const Instruction& instruction) {
    map(lanes, instruction, [](uint32_t value) { return ~value; });
}

void signOf(Lanes& lanes, const Instruction& instruction) {
    map(lanes, instruction, [](uint32_t value) { return truth(static_cast<int32_t>(value) < 0); });
}

void extract(Lanes& lanes, const Instruction& instruction) {
    const uint32_t shift = shiftOf(instruction.mode);
    const uint32_t unused = unusedBits(instruction.mode);
    const uint32_t keep = instruction.mode >> 16 != 0 ? ~0U : ~0U >> unused;
    map(lanes, instruction,
        [=](uint32_t value) { return (static_cast<int32_t>(value >> shift << unused) >> unused) & keep; });
}

void insert(Lanes& lanes, const Instruction& instruction) {
    const uint32_t shift = shiftOf(instruction.mode);
    const uint32_t mask = ~0U >> unusedBits(instruction.mode) << shift;
    const Row& whole = lanes.read(instruction.rows[1]);
    const Row& part = lanes.read(instruction.rows[2]);
    lanes.write(instruction.rows[0],
                rowOf([&](uint32_t lane) { return (whole[lane] & ~mask) | (part[lane] << shift & mask); }));
}

void equalsMode(Lanes& lanes, const Instruction& instruction) {
    map(lanes, instruction, [&](uint32_t value) { return truth(value == instruction.mode); });
}

void hasTag(Lanes& lanes, const Instruction& instruction) {
    map(lanes, instruction, [&](uint32_t value) { return truth(value >> 28 == instruction.mode); });
}

void addMode(Lanes& lanes, const Instruction& instruction) {
    map(lanes, instruction, [&](uint32_t value) { return value + instruction.mode; });
}

}  // namespace cudalab::glue
