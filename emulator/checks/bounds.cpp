#include "checks/bounds.hpp"

#include "base/spec.hpp"
#include "base/text.hpp"
#include "compiler/addresses.hpp"

namespace cudalab {
namespace {

using Report = Reporter::Report;

// A GPU maps memory in pages of this size, so a shorter overrun seldom faults.
constexpr uint64_t gpuPageBytes = 2 << 20;

std::string deed(const Reporter& reporter, const BadAccess& access) {
    return concat(reporter.thread(access.thread), ' ', pastTense(access.site.access));
}

std::string overrun(const Element& element, const Site& site) {
    const std::string name = element.array.empty() ? "it" : element.array;
    const auto elements = [](int64_t count) { return count == 1 ? "one element" : counted(count, "element"); };
    if (element.end == element.lowest) return concat(", but ", name, " has no room for even one element");
    if (element.index < element.lowest)
        return concat(", ", elements(element.lowest - element.index), " before the start of ", name);
    if (element.index >= element.end)
        return concat(", ", elements(element.index - element.end + 1), " past the end of ", name);
    return concat(" as part of a ", +site.bytes, "-byte access that runs past the end of ", name);
}

std::string_view overrunHint(const Reporter& reporter, const BadAccess& access, const Element& element) {
    const address::Tag tag = address::tagOf(access.address);
    if (element.index < element.lowest) return "For which threads, or which data, does the index come out below 0?";
    if (tag == address::Tag::local)
        return "How many elements does the array have, and what is the largest index that this line uses?";
    if (tag != address::Tag::shared)
        return "Which indices does your guard let through, and how many bytes were allocated?";
    const auto& variables = reporter.scene.program.sharedVariables;
    const uint32_t number = address::sharedVariable(access.address);
    if (number < variables.size() && variables[number].dynamic)
        return "An extern __shared__ array is as long as the launch's third argument says, in bytes. What did you "
               "pass?";
    return "A shared array belongs to one block. What is the largest index that a thread of the block computes here?";
}

void reportOverrun(Reporter& reporter, const BadAccess& access) {
    reporter.report(FindingKind::outOfBounds, access.line, noIndex, 1, [&] {
        const Element element = reporter.element(access.address, access.site.elementBytes);
        return Report{concat(deed(reporter, access), ' ', element.text(), overrun(element, access.site), '.'),
                      std::string(overrunHint(reporter, access, element)), access.thread, element};
    });
}

// An unsigned index just below 0 is about 2^32, which lands nearer to other arrays than to its own.
bool reportWrappedIndex(Reporter& reporter, const BadAccess& access) {
    constexpr uint64_t wrap = 1ULL << 32;
    constexpr uint64_t mostBelowZero = 1 << 14;
    for (const Scene::Argument& argument : reporter.scene.arguments) {
        const uint64_t index = (access.address - argument.pointer) / access.site.elementBytes;
        if (argument.name.empty() || argument.pointer < spec::firstAddress || wrap - 1 - index >= mostBelowZero)
            continue;
        reporter.report(FindingKind::outOfBounds, access.line, noIndex, 1, [&] {
            const Element element{.array = argument.name, .index = static_cast<int64_t>(index)};
            return Report{concat(deed(reporter, access), ' ', element.text(), ", which is what -", wrap - index,
                                 " becomes as an unsigned index."),
                          "threadIdx and blockIdx are unsigned, so a difference of them is never below 0. What does "
                          "your guard test?",
                          access.thread, element};
        });
        return true;
    }
    return false;
}

void reportStray(Reporter& reporter, const BadAccess& access) {
    const bool null = access.address < (1 << 22);
    const bool host = !null && access.address < (1ULL << 48);
    reporter.report(
        host || null ? FindingKind::wrongAddressSpace : FindingKind::outOfBounds, access.line, noIndex, 1, [&] {
            const Scene::Argument* through = nullptr;
            for (const Scene::Argument& argument : reporter.scene.arguments)
                if (!argument.name.empty() && access.address - argument.pointer < (1U << 30) &&
                    (argument.pointer == 0) == null && (through == nullptr || argument.pointer > through->pointer))
                    through = &argument;
            const std::string pointer = through == nullptr ? "" : through->name + ", ";
            if (null)
                return Report{concat(deed(reporter, access), " through ", pointer, "a null pointer."),
                              "Was the pointer set by cudaMalloc, and did that call succeed?", access.thread};
            if (host)
                return Report{
                    concat(deed(reporter, access), " through ", pointer, "a pointer that is not to device memory."),
                    "A kernel cannot reach memory from malloc, new, a std::vector or the host's stack. Where was this "
                    "pointer allocated?",
                    access.thread};
            return Report{concat(deed(reporter, access), " an address that is far from every array."),
                          "Was the pointer set, and can the index overflow or go negative?", access.thread};
        });
}

}  // namespace

bool reportInvalidAddress(Reporter& reporter, const BadAccess& access) {
    const address::Tag tag = address::tagOf(access.address);
    if (tag == address::Tag::shared &&
        address::sharedVariable(access.address) < reporter.scene.program.sharedVariables.size()) {
        reportOverrun(reporter, access);
        return address::sharedOffset(access.address) + spec::sharedReservedPerBlock > spec::sharedPerMultiprocessor;
    }
    if (tag == address::Tag::local || tag == address::Tag::parameter) {
        reportOverrun(reporter, access);
        return false;
    }
    if (reportWrappedIndex(reporter, access)) return true;
    const Allocation* allocation =
        tag == address::Tag::global ? reporter.scene.memory.nearest(access.address) : nullptr;
    if (allocation == nullptr) {
        reportStray(reporter, access);
        return true;
    }
    const auto touched = [&] { return reporter.element(access.address, access.site.elementBytes); };
    if (allocation->freed) {
        reporter.report(FindingKind::useAfterFree, access.line, noIndex, 1, [&] {
            return Report{concat(deed(reporter, access), ' ', touched().text(), ", which had already been freed."),
                          "Which work still needs the buffer at the point where it is freed?",
                          access.thread,
                          touched(),
                          {allocation->freedAt}};
        });
    } else if (allocation->contains(access.address, access.site.bytes)) {
        reporter.report(FindingKind::wrongAddressSpace, access.line, noIndex, 1, [&] {
            return Report{concat(deed(reporter, access), ' ', touched().text(), ", which is in constant memory."),
                          "Kernels can only read __constant__ variables. Who should set this one?", access.thread,
                          touched()};
        });
    } else {
        reportOverrun(reporter, access);
    }
    return access.address + gpuPageBytes - allocation->address > allocation->size + 2 * gpuPageBytes;
}

void reportLocalAtomic(Reporter& reporter, const BadAccess& access) {
    reporter.report(FindingKind::wrongAddressSpace, access.line, noIndex, 1, [&] {
        return Report{concat(deed(reporter, access), " one of its own local variables."),
                      "Atomics work on global and shared memory. Which threads are meant to share this value?",
                      access.thread};
    });
}

void reportMisaligned(Reporter& reporter, const BadAccess& access) {
    reporter.report(FindingKind::misaligned, access.line, noIndex, 1, [&] {
        const Site& site = access.site;
        const Element element = reporter.element(access.address, site.elementBytes);
        return Report{
            concat(deed(reporter, access), ' ', +site.bytes, " bytes at ", element.text(), ", whose address is ",
                   counted(access.address % site.bytes, "byte"), " past a multiple of ", +site.bytes, '.'),
            concat("An access of ", +site.bytes, " bytes needs an address that is a multiple of ", +site.bytes,
                   ". What offset was added before the pointer was cast?"),
            access.thread, element};
    });
}

}  // namespace cudalab
