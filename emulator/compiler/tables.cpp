#include "compiler/tables.hpp"

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/rounding.hpp"
#include "base/spec.hpp"
#include "base/text.hpp"
#include "compiler/addresses.hpp"
#include "compiler/names.hpp"

namespace cudalab {
namespace {

std::string normal(const std::string& path) { return std::filesystem::path(path).lexically_normal().string(); }

// /usr/local/cuda is a link, and nvcc names its headers through it.
std::string resolved(const std::string& path) {
    std::error_code unreadable;
    const std::filesystem::path real = std::filesystem::weakly_canonical(path, unreadable);
    return unreadable ? normal(path) : real.string();
}

}  // namespace

ir::Value ProgramTables::constant(const Constant& constant) {
    const auto [entry, added] = constants_.try_emplace(constant, program.constants.size());
    if (added) program.constants.push_back(constant);
    return {RowRef::constants, entry->second};
}

const Line& ProgramTables::file(const std::string& path) {
    const auto [entry, added] = files_.try_emplace(path);
    if (added) {
        const std::string name = normal(path);
        const auto holdsIt = [real = resolved(path)](const std::string& folder) {
            return real.starts_with(normal(resolved(folder) + "/"));
        };
        entry->second = {{name}, name.empty() || std::ranges::any_of(libraryFolders_, holdsIt)};
    }
    return entry->second;
}

uint32_t ProgramTables::line(const Linker::Symbol& function, int32_t index) {
    const auto& files = function.unit->syntax.files;
    Line found{.library = true};
    for (; index >= 0 && found.library; index = function.function->lines.at(index).inlinedAt) {
        const ptx::SourceLine& source = function.function->lines.at(index);
        if (const auto path = files.find(source.file); path != files.end()) found = file(path->second);
        found.location.line = source.line;
    }
    const auto [entry, added] = lines_.try_emplace({found.location.file, found.location.line}, program.lines.size());
    if (added) program.lines.push_back(found);
    return entry->second;
}

uint32_t ProgramTables::inlinedAt(uint32_t studentLine) {
    const auto [entry, added] = inlinedLines_.try_emplace(studentLine, program.lines.size());
    if (added) program.lines.push_back({program.lines[studentLine].location, true, true});
    return entry->second;
}

bool ProgramTables::inAlgorithmLibrary(const Linker::Symbol& function, int32_t index) {
    const auto& files = function.unit->syntax.files;
    for (; index >= 0; index = function.function->lines.at(index).inlinedAt) {
        const auto path = files.find(function.function->lines.at(index).file);
        if (path == files.end() || !file(path->second).library) return false;
        for (const char* folder : {"/cub/", "/thrust/", "/cooperative_groups"})
            if (path->second.find(folder) != std::string::npos) return true;
    }
    return false;
}

uint32_t ProgramTables::sharedAddress(const ptx::Variable& variable) {
    // Every extern array names the same bytes.
    const bool dynamic = variable.external && variable.bytes == 0;
    const auto [entry, added] = shared_.try_emplace(dynamic ? nullptr : &variable, program.sharedVariables.size());
    if (added) {
        if (entry->second >= address::mostSharedVariables)
            throw Unsupported(
                concat("a kernel with more than ", address::mostSharedVariables, " __shared__ variables"));
        SharedVariable placed{.name = variableName(variable.name), .dynamic = dynamic};
        if (!dynamic) {
            const uint64_t alignment = std::max(variable.alignment, 1U);
            const uint64_t offset = roundUp<uint64_t>(program.staticSharedBytes, alignment);
            if (variable.bytes > spec::sharedPerBlockOptIn || offset + variable.bytes > spec::sharedPerBlockOptIn)
                throw Malformed("the kernel's __shared__ variables do not fit in a multiprocessor");
            placed.offset = offset;
            placed.size = variable.bytes;
            program.staticSharedBytes = offset + variable.bytes;
        }
        program.sharedVariables.push_back(placed);
    }
    return address::shared(entry->second, 0) + program.sharedVariables[entry->second].offset;
}

uint32_t ProgramTables::routine(const Linker::Symbol& function) {
    const auto known = std::ranges::find(routines_, &function);
    if (known != routines_.end()) return known - routines_.begin();
    if (!routines_.empty()) program.routineAt[function.address] = routines_.size();
    routines_.push_back(&function);
    return routines_.size() - 1;
}

void ProgramTables::finish() {
    // A whole row of banks, so that an address and its offset fall in the same bank.
    program.dynamicSharedOffset = (program.staticSharedBytes + 127) / 128 * 128;
}

}  // namespace cudalab
