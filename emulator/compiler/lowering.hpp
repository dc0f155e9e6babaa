// Turns one PTX function into blocks of operations on rows.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "compiler/ir.hpp"
#include "compiler/tables.hpp"

namespace cudalab {

class Lowering {
public:
    Lowering(ProgramTables& tables, const Linker::Symbol& symbol) : tables_(tables), symbol_(symbol) {}

    ir::Function lower();

private:
    using Statement = ptx::Statement;
    using Operand = ptx::Operand;
    using Value = ir::Value;
    using Values = ir::Values;

    struct Name {
        const ptx::Variable* variable = nullptr;
        Values rows;          // of a register, or of a parameter that is passed in registers
        uint32_t offset = 0;  // of a kernel parameter or a local variable
        bool kernelParameter = false;
        std::vector<bool> started;  // which rows of a parameter have been written
    };

    // lowering.cpp: walks the statements, and emits operations
    void body(const ptx::Function& function);
    void followLine(int32_t index);
    void guarded(const Statement& statement);
    void statement(const Statement& statement);
    void expansion(const std::string& text);
    void unsupported(const std::string& what);
    void emit(Effect effect, Values outputs, Values inputs, uint32_t mode = 0);
    void emit(ir::Op op);
    Value compute(Handler run, Values inputs, uint32_t mode, Flow flow);
    void copy(const Values& to, const Values& from);

    // lower_values.cpp
    bool arithmetic(const Statement& statement);
    void move(const Statement& statement);
    void convertAddress(const Statement& statement);
    void testSpace(const Statement& statement);

    // lower_operands.cpp
    void declare(const ptx::Variable& variable);
    Name* lookUp(const std::string& name);
    bool isPredicate(const Statement& statement, size_t operand);
    Values fresh(size_t count);
    Values read(const Operand& operand, ptx::Type type);
    Values readName(const Operand& operand);
    Values specialRegister(const std::string& name);
    Values addressOf(Name& name);
    Values localAddress(const LocalObject& object);
    uint32_t reserveStack(uint64_t bytes, uint32_t alignment);
    // The rows to write. If the register is wider than the type, finishWrites() extends it.
    Values write(const Operand& operand, ptx::Type type);
    void finishWrites();
    Values literal64(uint64_t value);

    // lower_memory.cpp
    void loadOrStore(const Statement& statement);
    void atomic(const Statement& statement);
    void asyncCopy(const Statement& statement);
    bool accessParameter(const Site& site, const Operand& address, const Values& values);
    void access(Effect effect, Site site, const Operand& address, Values outputs, const Values& inputs);
    void fence(const Statement& statement);
    bool offsetsFrame(const Statement& statement);
    void findLocalObjects();

    // lower_control.cpp
    bool control(const Statement& statement);
    void branchTable(const Statement& statement);
    void call(const Statement& statement);
    void barrier(const Statement& statement);
    void shuffle(const Statement& statement);
    void finish(ir::Op op, uint32_t next, uint32_t taken = noIndex);
    void branch(Value predicate, bool negated, uint32_t target);
    uint32_t newBlock();
    uint32_t labelled(const std::string& label);

    ProgramTables& tables_;
    const Linker::Symbol& symbol_;
    ir::Function function_;
    uint32_t block_ = 0;
    uint32_t line_ = 0;
    uint32_t studentLine_ = noIndex;
    bool inLibrary_ = false;
    std::unordered_map<std::string, Name> names_;
    std::unordered_map<std::string, const ptx::Variable*> registerSets_;
    std::unordered_map<std::string, uint32_t> labels_;
    std::unordered_set<std::string> maskedWords_;  // results of an `and` that clears some low bits
    std::deque<ptx::Function> expansions_;
    uint32_t expansionDepth_ = 0;
    std::vector<std::pair<Values, bool>> extensions_;  // a register, and whether to extend its sign
    std::vector<uint32_t> objectStarts_;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> objectNumbers_;  // by start and size
    const Name* depot_ = nullptr;
    Values results_;
    Value carry_;
};

// The operand at `index`; throws Malformed if the statement has too few.
const ptx::Operand& operandAt(const ptx::Statement& statement, size_t index);
// The last type among the modifiers; throws Malformed if there is none.
ptx::Type typeOf(const ptx::Statement& statement);
ptx::Space spaceOf(const ptx::Statement& statement);
inline size_t rowsOf(ptx::Type type) { return (ptx::bytesOf(type) + 3) / 4; }

}  // namespace cudalab
