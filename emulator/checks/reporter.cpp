#include "checks/reporter.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "compiler/addresses.hpp"

namespace cudalab {
namespace {

std::string coordinates(uint64_t index, const std::array<uint32_t, 3>& size) {
    if (size[1] == 1 && size[2] == 1) return concat(index);
    const std::string xy = concat('(', index % size[0], ", ", index / size[0] % size[1]);
    return size[2] == 1 ? xy + ')' : concat(xy, ", ", index / size[0] / size[1], ')');
}

int64_t floorDivide(int64_t value, int64_t unit) { return value / unit - static_cast<int64_t>(value % unit < 0); }

// Offsets are relative to what the array's name points at.
Element placed(std::string array, std::string owner, int64_t offset, int64_t start, int64_t size, int64_t bytes) {
    return {std::move(array), std::move(owner), floorDivide(offset, bytes), start / bytes, (start + size) / bytes};
}

}  // namespace

std::string Element::text() const {
    if (array.empty()) return concat("element ", index, " of ", owner);
    return index == 0 && lowest == 0 && end == 1 ? array : concat(array, '[', index, ']');
}

std::string capitalised(std::string text) {
    if (!text.empty()) text[0] = static_cast<char>(std::toupper(text[0]));
    return text;
}

std::string_view pastTense(Access access) {
    return access == Access::read ? "read" : access == Access::write ? "wrote" : "atomically updated";
}

std::string laneList(LaneMask lanes) {
    std::string text = std::has_single_bit(lanes) ? "lane " : "lanes ";
    for (int runs = 0; lanes != 0; ++runs) {
        if (runs == 4) return text + ", ...";
        const uint32_t first = firstLane(lanes);
        const uint32_t length = std::countr_one(lanes >> first);
        text += concat(runs == 0 ? "" : ", ", first, length == 1 ? "" : concat(" to ", first + length - 1));
        lanes &= ~(allLanes >> (laneCount - length) << first);
    }
    return text;
}

std::string Reporter::block(ThreadId id) const { return "block " + coordinates(id >> scene.blockShift, scene.grid); }

std::string Reporter::thread(ThreadId id) const {
    return concat("thread ", coordinates(id % (1U << scene.blockShift), scene.block), " of ", block(id));
}

Element Reporter::element(uint64_t address, uint32_t elementBytes) const {
    switch (address::tagOf(address)) {
        case address::Tag::global:
            return globalElement(address, elementBytes);
        case address::Tag::shared: {
            const uint32_t number = address::sharedVariable(address);
            if (number >= scene.program.sharedVariables.size()) return {.owner = "shared memory"};
            const SharedVariable& variable = scene.program.sharedVariables[number];
            return placed(variable.name, "", static_cast<int32_t>(address::sharedOffset(address) - variable.offset), 0,
                          variable.dynamic ? scene.dynamicSharedBytes : variable.size, elementBytes);
        }
        case address::Tag::local: {
            const auto local = address::Local::decode(address);
            const LocalObject& object = scene.program.localObject(local.object);
            return placed(object.name, "a per-thread array", int64_t{local.offset} - local.start, 0, object.size,
                          elementBytes);
        }
        default:
            return placed("", "the kernel's arguments", static_cast<int64_t>(address - address::firstParameter), 0, 0,
                          elementBytes);
    }
}

// The kernel's own name for the buffer is the best: that of the nearest argument at or below the address.
Element Reporter::globalElement(uint64_t address, uint32_t elementBytes) const {
    const Allocation* allocation = scene.memory.nearest(address);
    if (allocation == nullptr) return {.owner = "no allocation"};
    const Scene::Argument* best = nullptr;
    for (const Scene::Argument& argument : scene.arguments)
        if (!argument.name.empty() && allocation->contains(argument.pointer, 0) &&
            (best == nullptr || address - argument.pointer < address - best->pointer))
            best = &argument;
    const uint64_t origin = best != nullptr ? best->pointer : allocation->address;
    return placed(best != nullptr ? best->name : allocation->name,
                  concat("a buffer of ", counted(allocation->size, "byte")), static_cast<int64_t>(address - origin),
                  static_cast<int64_t>(allocation->address - origin), static_cast<int64_t>(allocation->size),
                  elementBytes);
}

bool Reporter::repeats(FindingKind kind, uint32_t line, uint32_t otherLine, uint64_t count) {
    if (speculative_) throw Abandoned{};
    ++occurrences_;
    const auto known = known_.find({kind, std::min(line, otherLine), std::max(line, otherLine)});
    if (known == known_.end()) return false;
    findings_.countAgain(known->second.position, count);
    return known->second.witness <= witness;
}

// In a library's own kernel, the student's line is the one that had it launched.
const Location& Reporter::locationOf(uint32_t line) const {
    const Line& own = scene.program.lines[line];
    return own.isStudents() || scene.site.hostStack.empty() ? own.location : scene.site;
}

void Reporter::add(FindingKind kind, uint32_t line, uint32_t otherLine, uint64_t count, Report report) {
    Finding finding{kind, capitalised(std::move(report.message)), std::move(report.hint), {locationOf(line)}};
    if (otherLine != noIndex) finding.locations.push_back(locationOf(otherLine));
    std::ranges::move(report.moreLocations, std::back_inserter(finding.locations));
    finding.count = count;
    finding.details = {{"kernel", scene.kernel},
                       {"thread", static_cast<int64_t>(report.thread % (1U << scene.blockShift))},
                       {"block", static_cast<int64_t>(report.thread >> scene.blockShift)}};
    if (report.element) {
        finding.details["index"] = report.element->index;
        if (!report.element->array.empty()) finding.details["array"] = report.element->array;
    }
    const auto [entry, isNew] = known_.try_emplace({kind, std::min(line, otherLine), std::max(line, otherLine)});
    Known& known = entry->second;
    known.witness = witness;
    if (isNew)
        known.position = findings_.add(std::move(finding));
    else
        findings_.retell(known.position, std::move(finding));
}

}  // namespace cudalab
