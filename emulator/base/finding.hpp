#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace cudalab {

enum class FindingKind : uint8_t {
    outOfBounds,
    misaligned,
    uninitializedRead,
    sharedRace,
    globalRace,
    barrierDivergence,
    warpMask,
    invalidLaunch,
    wrongAddressSpace,
    missingSync,
    badCopy,
    useAfterFree,
    badFree,
    leak,
    timeout,
};

// The name in reports, such as "out-of-bounds".
std::string_view nameOf(FindingKind kind);

// A line of device code, or a place in host code, which the grader turns into a line from the program's debug info.
struct Location {
    std::string file;
    uint32_t line = 0;
    std::vector<uint64_t> hostStack;  // offsets into the executable, innermost first

    bool operator==(const Location&) const = default;
};

struct Finding {
    FindingKind kind{};
    std::string message;
    std::string hint;
    std::vector<Location> locations;                                    // the faulty line first
    std::map<std::string, std::variant<int64_t, std::string>> details;  // kernel, thread, block, array, index
    uint64_t count = 1;
};

// Findings in order of first appearance, each once per kind and place.
class Findings {
public:
    // Returns the position of the finding, or of the earlier one that it was counted with.
    size_t add(Finding finding);
    void countAgain(size_t position, uint64_t times) { list_[position].count += times; }
    // Gives a finding the words of another of its occurrences.
    void retell(size_t position, Finding finding) {
        finding.count = list_[position].count;
        list_[position] = std::move(finding);
    }
    [[nodiscard]] const std::vector<Finding>& list() const { return list_; }
    [[nodiscard]] bool empty() const { return list_.empty(); }

private:
    std::vector<Finding> list_;
};

}  // namespace cudalab
