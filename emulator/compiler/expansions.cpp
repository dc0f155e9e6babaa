#include "compiler/expansions.hpp"

#include "base/text.hpp"
#include "compiler/lowering.hpp"

namespace cudalab {
namespace {

using Kind = ptx::Operand::Kind;

std::string textOf(const ptx::Operand& operand, int64_t extra = 0) {
    if (operand.kind == Kind::address) return concat('[', operand.name, '+', operand.value + extra, ']');
    return operand.kind == Kind::name ? operand.name : concat(operand.value);
}

// Copies as many bytes as the fourth operand says (as a predicate: none or all), and fills the rest with zeros.
std::optional<std::string> partialCopy(const ptx::Statement& statement, bool ignoresSource) {
    const auto& operands = statement.operands;
    if (operands.size() < (statement.has("L2::cache_hint") ? 5U : 4U)) return {};
    const int64_t bytes = operands[2].value;
    if ((bytes != 4 && bytes != 8 && bytes != 16) || (operands[3].kind == Kind::integer && operands[3].value == bytes))
        return {};
    const std::string vector = bytes == 4 ? "" : concat(".v", bytes / 4);
    const std::string words = bytes == 4   ? "%cpWord0"
                              : bytes == 8 ? "{%cpWord0, %cpWord1}"
                                           : "{%cpWord0, %cpWord1, %cpWord2, %cpWord3}";
    std::string text = concat(".reg .b32 %cpWord<4>, %cpSize, %cpByte; .reg .pred %cpTest;", "mov.b32 %cpSize, ",
                              textOf(operands[3]), ";");
    if (ignoresSource) text += concat("selp.b32 %cpSize, 0, ", bytes, ", ", operands[3].name, ";");
    text += concat("setp.lt.u32 %cpTest, %cpSize, ", bytes, "; @%cpTest bra PARTIAL;", "ld.global", vector, ".b32 ",
                   words, ", ", textOf(operands[1]), "; bra DONE; PARTIAL:");
    for (int64_t word = 0; word < bytes / 4; ++word) text += concat("mov.b32 %cpWord", word, ", 0;");
    for (int64_t byte = 0; byte < bytes - 1; ++byte)
        text += concat("setp.le.u32 %cpTest, %cpSize, ", byte, "; @%cpTest bra DONE; ld.global.u8 %cpByte, ",
                       textOf(operands[1], byte), "; bfi.b32 %cpWord", byte / 4, ", %cpByte, %cpWord", byte / 4, ", ",
                       byte % 4 * 8, ", 8;");
    return text + concat("DONE: st.async.shared", vector, ".b32 ", textOf(operands[0]), ", ", words, ";");
}

// The object's 64 bits are ours to define: arrivals still pending in bits 0 to 20, arrivals expected in bits 21 to 41,
// and the phase above them. Whoever arrives last starts the next phase.
std::optional<std::string> mbarrier(const ptx::Statement& statement) {
    const std::string space = spaceOf(statement) == ptx::Space::shared ? ".shared" : "";
    const std::string registers = ".reg .b64 %mbOld, %mbCount, %mbStep; .reg .pred %mbTest;";
    const auto operand = [&](size_t index) { return textOf(operandAt(statement, index)); };
    if (statement.has("inval")) return "";
    if (statement.has("init"))
        return concat(registers, "mul.wide.u32 %mbOld, ", operand(1), ", 0x200001; st", space, ".b64 ", operand(0),
                      ", %mbOld;");
    if (statement.has("pending_count"))
        return concat(registers, "and.b64 %mbOld, ", operand(1), ", 0x1fffff; cvt.u32.u64 ", operand(0), ", %mbOld;");
    if (statement.has("test_wait")) {
        const std::string phase = statement.has("parity") ? concat("cvt.u64.u32 %mbStep, ", operand(2), ";")
                                                          : concat("shr.u64 %mbStep, ", operand(2), ", 42;");
        return concat(registers, "ld.acquire.cta", space, ".b64 %mbOld, ", operand(1), "; shr.u64 %mbOld, %mbOld, 42;",
                      phase, "xor.b64 %mbOld, %mbOld, %mbStep; and.b64 %mbOld, %mbOld, 1; setp.ne.u64 ", operand(0),
                      ", %mbOld, 0;");
    }
    if (!statement.has("arrive") && !statement.has("arrive_drop")) return {};
    const std::string count = statement.operands.size() > 2 ? operand(2) : "1";
    return concat(registers, "cvt.u64.u32 %mbCount, ", count, "; mul.lo.s64 %mbStep, %mbCount, ",
                  statement.has("arrive_drop") ? -0x200001 : -1, "; atom.release.cta", space, ".add.u64 %mbOld, ",
                  operand(1), ", %mbStep; mov.b64 ", operand(0), ", %mbOld;",
                  "add.s64 %mbOld, %mbOld, %mbStep; and.b64 %mbCount, %mbOld, 0x1fffff; setp.ne.u64 %mbTest, %mbCount, "
                  "0; @%mbTest bra DONE;",
                  "bfe.u64 %mbStep, %mbOld, 21, 21; add.s64 %mbStep, %mbStep, 0x40000000000; red", space, ".add.u64 ",
                  operand(1), ", %mbStep; DONE:");
}

}  // namespace

std::optional<std::string> expandSynchronising(const ptx::Statement& statement, bool fourthIsPredicate) {
    if (statement.mnemonic == "mbarrier") return mbarrier(statement);
    if (statement.mnemonic == "createpolicy") return concat("mov.b64 ", textOf(operandAt(statement, 0)), ", 0;");
    if (statement.mnemonic != "cp") return {};
    if (!statement.has("mbarrier")) return partialCopy(statement, fourthIsPredicate);
    // Finishing the copies at once makes their arrival a no-op, unless it is one of the expected ones.
    const std::string space = spaceOf(statement) == ptx::Space::shared ? ".shared" : "";
    return "cp.async.wait_all;" +
           (statement.has("noinc") ? concat("mbarrier.arrive", space, ".b64 _, ", textOf(operandAt(statement, 0)), ";")
                                   : "");
}

}  // namespace cudalab
