// Turns what a checker saw into a finding in the student's terms.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "compiler/program.hpp"
#include "memory/address_space.hpp"

namespace cudalab {

// A thread's number in its launch: its block's, shifted, plus its own.
using ThreadId = uint64_t;

// What the checkers know of the launch.
struct Scene {
    struct Argument {
        std::string name;
        uint64_t pointer = 0;
    };

    const Program& program;
    AddressSpace& memory;
    std::string kernel;
    std::array<uint32_t, 3> grid{};
    std::array<uint32_t, 3> block{};
    uint32_t blockShift = 0;
    uint32_t dynamicSharedBytes = 0;
    std::vector<Argument> arguments;
    Location site;  // of the launch in host code
};

// An address as an element of the array that it was derived from.
struct Element {
    std::string array;  // "a", or empty
    std::string owner;  // for an array with no name: "a per-thread array"
    int64_t index = 0;
    int64_t lowest = 0;  // the valid indices are [lowest, end)
    int64_t end = 0;

    [[nodiscard]] std::string text() const;  // "a[7]", "element 7 of a per-thread array"
};

// Thrown where work that was begun on the chance of being free of faults meets one.
struct Abandoned {};

class Reporter {
public:
    Reporter(const Scene& scene, bool speculative) : scene(scene), speculative_(speculative) {}

    struct Report {
        std::string message;
        std::string hint;
        ThreadId thread = 0;
        std::optional<Element> element;
        std::vector<Location> moreLocations;
    };

    // `describe` makes the Report. It is called for the first occurrence at these lines, and for a lower witness's.
    template <class Describe>
    void report(FindingKind kind, uint32_t line, uint32_t otherLine, uint64_t count, Describe describe) {
        if (!repeats(kind, line, otherLine, count)) add(kind, line, otherLine, count, describe());
    }

    [[nodiscard]] std::string thread(ThreadId id) const;  // "thread 232 of block 3"
    [[nodiscard]] std::string block(ThreadId id) const;   // "block (3, 1)"
    [[nodiscard]] Element element(uint64_t address, uint32_t elementBytes) const;
    [[nodiscard]] uint32_t lineNumber(uint32_t line) const { return scene.program.lines[line].location.line; }
    [[nodiscard]] const Findings& findings() const { return findings_; }
    [[nodiscard]] uint64_t occurrences() const { return occurrences_; }

    const Scene& scene;
    ThreadId witness = 0;  // the first thread of the running warp, if warps run out of order

private:
    struct Known {
        size_t position = 0;
        ThreadId witness = 0;
    };

    [[nodiscard]] const Location& locationOf(uint32_t line) const;
    bool repeats(FindingKind kind, uint32_t line, uint32_t otherLine, uint64_t count);
    void add(FindingKind kind, uint32_t line, uint32_t otherLine, uint64_t count, Report report);
    [[nodiscard]] Element globalElement(uint64_t address, uint32_t elementBytes) const;

    bool speculative_;
    uint64_t occurrences_ = 0;
    Findings findings_;
    std::map<std::tuple<FindingKind, uint32_t, uint32_t>, Known> known_;
};

std::string capitalised(std::string text);
std::string_view pastTense(Access access);  // "read", "wrote", "atomically updated"
std::string laneList(LaneMask lanes);       // "lanes 16 to 31"

}  // namespace cudalab
