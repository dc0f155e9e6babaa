// The parts of a Program that all its functions add to.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/ir.hpp"
#include "compiler/linker.hpp"

namespace cudalab {

class ProgramTables {
public:
    ProgramTables(Program& program, const Linker& linker, const std::vector<std::string>& libraryFolders)
        : program(program), linker(linker), libraryFolders_(libraryFolders) {}

    ir::Value constant(const Constant& constant);
    ir::Value literal(uint32_t value) { return constant({.value = value}); }
    // The innermost line of the student's among those that `index` was inlined into.
    uint32_t line(const Linker::Symbol& function, int32_t index);
    // Whether the line is CUB's, Thrust's or cooperative groups', or was inlined into one of theirs.
    uint32_t inlinedAt(uint32_t studentLine);
    bool inAlgorithmLibrary(const Linker::Symbol& function, int32_t index);
    uint32_t sharedAddress(const ptx::Variable& variable);
    // Numbers a function, which is then compiled in its turn.
    uint32_t routine(const Linker::Symbol& function);
    [[nodiscard]] const std::vector<const Linker::Symbol*>& routines() const { return routines_; }
    // Places dynamic shared memory, whose address is used before the static variables are all known.
    void finish();

    Program& program;
    const Linker& linker;

private:
    const Line& file(const std::string& path);

    const std::vector<std::string>& libraryFolders_;
    std::map<Constant, uint32_t> constants_;
    std::map<std::string, Line> files_;
    std::map<std::pair<std::string, uint32_t>, uint32_t> lines_;
    std::map<uint32_t, uint32_t> inlinedLines_;
    std::map<const ptx::Variable*, uint32_t> shared_;
    std::vector<const Linker::Symbol*> routines_;
};

}  // namespace cudalab
