// PTX as written: what the parser yields and the compiler reads.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudalab::ptx {

// clang-format off
enum class Type : uint8_t {
    pred, b8, b16, b32, b64, b128, u8, u16, u32, u64, s8, s16, s32, s64, f16, f16x2, bf16, bf16x2, tf32, f32, f64
};
// clang-format on

std::optional<Type> typeNamed(std::string_view name);  // "f32", without the dot
uint32_t bytesOf(Type type);                           // 1 for pred
bool isSigned(Type type);                              // s8 to s64
bool isFloat(Type type);

enum class Space : uint8_t { generic, reg, param, local, shared, global, constant };

struct Operand {
    enum class Kind : uint8_t {
        name,     // a register, special register ("%tid.x"), variable, function, label or "_"; plus `value` in "x+4"
        integer,  // `value`
        float32,  // its bits in `value`
        float64,  // its bits in `value`; decimal literals too
        address,  // [name+value]; the name is empty in [16]; `elements` holds what follows a comma, as in tex
        vector,   // {a, b}
        pair,     // a|b
        list,     // (a, b), in calls
    };
    Kind kind = Kind::name;
    bool negated = false;  // !p
    std::string name;
    int64_t value = 0;
    std::vector<Operand> elements;
};

struct SourceLine {
    uint32_t file = 0;  // key of Module::files
    uint32_t line = 0;
    int32_t inlinedAt = -1;  // index of an earlier entry of Function::lines
};

struct Statement {
    std::string label;                   // if set, the statement is only this label
    std::string mnemonic;                // "ld"
    std::vector<std::string> modifiers;  // "global", "L2::128B", "v4", "f32"
    std::vector<Operand> operands;
    std::optional<Operand> guard;  // @p or @!p
    int32_t line = -1;             // index into Function::lines
    int32_t inlinedCall = -1;      // likewise, for a label of a -G build: the call whose inlined code starts here

    [[nodiscard]] bool has(std::string_view modifier) const;
    [[nodiscard]] std::vector<Type> types() const;  // the modifiers that are types, in order
    [[nodiscard]] std::string opcode() const;       // "ld.global.v4.f32"
};

// Bytes [offset, offset + bytes) of an initialiser hold (address of symbol + addend) >> shift.
struct Relocation {
    uint64_t offset = 0;
    std::string symbol;
    int64_t addend = 0;
    uint32_t bytes = 8;
    uint32_t shift = 0;
};

struct Variable {
    std::string name;
    Space space = Space::reg;
    Type type = Type::b8;
    uint32_t alignment = 1;
    uint64_t bytes = 0;      // 0 for an array of no stated size
    uint32_t registers = 0;  // N in ".reg .b32 %r<N>", which declares %r0 to %r(N-1); else 0
    bool external = false;
    bool managed = false;
    std::vector<uint8_t> initial;  // may be shorter than `bytes`: the rest is zero
    std::vector<Relocation> relocations;
};

// The body is flat. The parser gives names and labels of inner { } scopes a suffix that makes them unique.
struct Function {
    std::string name;
    bool kernel = false;
    bool defined = false;
    bool visible = false;  // .visible or .weak: other modules may refer to it
    std::vector<Variable> results;
    std::vector<Variable> parameters;
    std::vector<Variable> variables;
    std::vector<Statement> body;
    std::vector<SourceLine> lines;
    std::map<std::string, std::vector<std::string>> branchTargets;  // for brx.idx
    uint32_t maxThreads = 0;                                        // product of .maxntid or .reqntid; 0 if absent
};

struct StackVariable {
    std::string name;
    uint64_t offset = 0;  // in its function's depot
    uint64_t bytes = 0;   // 0 if unknown
};

struct Module {
    std::vector<Variable> variables;
    std::vector<Function> functions;  // one entry a name: a definition replaces its declaration
    std::map<uint32_t, std::string> files;
    std::map<std::string, std::vector<StackVariable>> stackVariables;  // of a -G build, by depot
};

}  // namespace cudalab::ptx
