#include "ptx/parser.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <set>

#include "base/error.hpp"
#include "sample.hpp"

namespace cudalab::ptx {
namespace {

using Kind = Operand::Kind;
using Strings = std::vector<std::string>;
using Bytes = std::vector<uint8_t>;

Operand source(const std::string& text) { return parseBody("mov.b64 a, " + text + ";").body.at(0).operands.at(1); }

std::string repeated(const std::string& text, int times) {
    std::string all;
    while (times-- > 0) all += text;
    return all;
}

void expectRefusal(const std::string& text, const std::string& reason) {
    try {
        parse(text);
        ADD_FAILURE() << "accepted " << text.substr(0, 80);
    } catch (const Malformed& error) {
        EXPECT_NE(std::string(error.what()).find(reason), std::string::npos) << error.what();
    }
}

TEST(Parser, ADefinitionReplacesItsDeclaration) {
    const Module module = parse(sample);
    ASSERT_EQ(module.functions.size(), 4);
    EXPECT_FALSE(module.functions[0].defined);
    const Function& twice = module.functions[1];
    EXPECT_TRUE(twice.defined && twice.visible && !twice.kernel);
    EXPECT_EQ(twice.results.at(0).name, "result");
}

TEST(Parser, ReadsAKernelsSignature) {
    const Function kernel = parse(sample).functions.back();
    EXPECT_TRUE(kernel.kernel);
    EXPECT_EQ(kernel.maxThreads, 128);
    EXPECT_EQ(kernel.parameters.at(0).alignment, 8) << "the alignment after .ptr is the pointee's";
    EXPECT_EQ(kernel.parameters.at(1).alignment, 16);
    EXPECT_EQ(kernel.parameters.at(1).bytes, 48);
    EXPECT_EQ(kernel.variables.at(1).registers, 5);
    EXPECT_EQ(kernel.variables.at(2).space, Space::shared);
    EXPECT_EQ(kernel.branchTargets.at("$L_brx_0"), (Strings{"$L__BB0_1", "$L__BB0_1"}));
}

TEST(Parser, ReadsVariablesAndInitialisers) {
    const std::vector<Variable> variables = parse(sample).variables;
    ASSERT_EQ(variables.size(), 5);
    EXPECT_TRUE(variables[0].managed);
    EXPECT_EQ(variables[0].initial, (Bytes{7, 0, 0, 0}));
    EXPECT_EQ(variables[1].bytes, 16);
    EXPECT_EQ(variables[1].initial, (Bytes{1, 0, 255}));
    const auto fields = [](const Relocation& r) { return std::tuple(r.offset, r.symbol, r.addend, r.bytes, r.shift); };
    EXPECT_EQ(fields(variables[2].relocations.at(0)), fields({8, "table", 4, 8, 0}));
    EXPECT_EQ(fields(variables[2].relocations.at(1)), fields({16, "twice", 0, 8, 0}));
    EXPECT_EQ(fields(variables[3].relocations.at(1)), fields({2, "counter", 8, 1, 8}));
    EXPECT_TRUE(variables[4].external);
    EXPECT_EQ(variables[4].bytes, 0);
}

TEST(Parser, PadsRowsAndConvertsNumbers) {
    const Module module = parse(".global .s8 rows[][3] = {{-1}, {2, 0xFF00(0x1234)}}; .const .f32 a = 1, b = -2.0;");
    EXPECT_EQ(module.variables.at(0).initial, (Bytes{255, 0, 0, 2, 0x12, 0}));
    EXPECT_EQ(module.variables.at(0).bytes, 6);
    EXPECT_EQ(module.variables.at(1).initial, (Bytes{0, 0, 0x80, 0x3F}));
    EXPECT_EQ(module.variables.at(2).initial, (Bytes{0, 0, 0, 0xC0}));
}

TEST(Parser, UnescapesFileNames) {
    const Module module = parse(sample);
    EXPECT_EQ(module.files.at(1), "/home/zoë/a \"b\".cu");
    EXPECT_EQ(module.files.at(2), R"(C:\cuda\b.h)");
}

TEST(Parser, ReadsAnInstruction) {
    const Statement load = parse(sample).functions.back().body.at(1);
    EXPECT_EQ(load.opcode(), "ld.global.L2::128B.v2.f32");
    EXPECT_TRUE(load.has("v2"));
    EXPECT_EQ(load.types(), std::vector{Type::f32});
    EXPECT_TRUE(load.guard && load.guard->negated && load.guard->name == "%p1");
    EXPECT_EQ(load.operands.at(0).elements.at(1).name, "_");
    EXPECT_EQ(load.operands.at(1).kind, Kind::address);
    EXPECT_EQ(load.operands.at(1).value, -8);
}

TEST(Parser, ReadsEveryKindOfOperand) {
    EXPECT_EQ(source("%ctaid.y").name, "%ctaid.y");
    EXPECT_EQ(source("table+4").value, 4);
    EXPECT_TRUE(source("!p").negated);
    EXPECT_EQ(source("a|b").kind, Kind::pair);
    EXPECT_EQ(source("[16]").value, 16);
    EXPECT_EQ(source("[t, {x, y}]").elements.at(0).elements.at(1).name, "y");
    EXPECT_EQ(source("-0f3F800000").value, 0xBF800000);
    EXPECT_EQ(source("0f7FA00001").value, 0x7FA00001) << "a signalling NaN keeps its bits";
    EXPECT_EQ(source("0f3F800000").kind, Kind::float32);
    EXPECT_EQ(std::bit_cast<double>(source("1.5e-1 * 2").value), 0.3);
    EXPECT_EQ(parseBody("call.uni f, ();").body.at(0).operands.at(1).kind, Kind::list);
}

TEST(Parser, EvaluatesConstantExpressions) {
    const std::map<std::string, int64_t> cases{
        {"010 + 0b11 + 0xEU", 25},
        {"(WARP_SZ - 1) | 1 << 8", 287},
        {"2 + 3 * 4 - 10 / 3", 11},
        {"-8 >> 1", -4},
        {"(.u64)-1 >> 63", 1},
        {"-1 < 0", 1},
        {"-1 < 0U", 0},
        {"!0 && ~0 ? 7 % 4 : 9", 3},
        {"18446744073709551615", -1},
        {"0x1e-1", 29},
        {"(1 << 63) / -1", INT64_MIN},
    };
    for (const auto& [text, value] : cases) EXPECT_EQ(source(text).value, value) << text;
}

TEST(Parser, InnerScopesHideOuterNames) {
    const Function function = parseBody(R"(.reg .b32 t;
        { .reg .b32 t, %r<2>; .reg .pred p; @p bra done; { .reg .b32 t; add.u32 t, %r1, %r2; } done: neg.s32 t, t; }
        { done: bra done; }
        neg.s32 t, t;)");
    const std::vector<Variable>& declared = function.variables;
    const std::vector<Statement>& body = function.body;
    EXPECT_EQ(body.at(0).guard.value_or(Operand{}).name, declared.at(3).name);
    EXPECT_EQ(body.at(0).operands[0].name, body.at(2).label);
    EXPECT_EQ(body.at(1).operands[0].name, declared.at(4).name);
    EXPECT_EQ(body.at(1).operands[1].name, declared.at(2).name + "1");
    EXPECT_EQ(body.at(1).operands[2].name, "%r2");
    EXPECT_EQ(body.at(3).operands[0].name, declared.at(1).name);
    EXPECT_EQ(body.at(5).operands[0].name, body.at(4).label);
    EXPECT_EQ(body.at(6).operands[0].name, "t");
    EXPECT_NE(body.at(2).label, body.at(4).label);
    EXPECT_EQ((std::set{declared[0].name, declared[1].name, declared[4].name}).size(), 3);
}

TEST(Parser, SplitsVectorRegisters) {
    const Function function = parseBody(".reg .v2 .f32 v; ld.v2.f32 v, [p]; mov.f32 a, v.g;");
    EXPECT_EQ(function.variables.at(1).name, "v.y");
    EXPECT_EQ(function.body.at(0).operands[0].elements.at(1).name, "v.y");
    EXPECT_EQ(function.body.at(1).operands[1].name, "v.y");
}

TEST(Parser, InlinedCodeLeadsToItsLatestCallSite) {
    const Function function = parseBody(R"(
        .loc 1 5 3
        .loc 2 10 1, function_name f, inlined_at 1 5 3
        .loc 1 6 3
        .loc 2 10 1, function_name f, inlined_at 1 6 3
        .loc 3 20 1, function_name g, inlined_at 2 10 1
        trap;
        .loc 1 0 3
        exit;)");
    std::vector<uint32_t> chain;
    for (int32_t i = function.body.at(0).line; i >= 0; i = function.lines.at(i).inlinedAt) {
        chain.push_back(function.lines.at(i).line);
    }
    EXPECT_EQ(chain, (std::vector<uint32_t>{20, 10, 6}));
    EXPECT_EQ(function.body.at(1).line, function.body.at(0).line) << "line 0 is no place";
}

TEST(Parser, NamesTheLineOfAnError) {
    expectRefusal("\n\n.entry k() { mov.u32 a b; }", "line 3 of the PTX: expected ';', but found 'b'");
    expectRefusal(".entry k() { ret;", "but the text ends");
    expectRefusal(".file 1 \"a\\", "never closed");
    expectRefusal("/* a", "never closed");
    expectRefusal(".section .debug_info { // }", "never closed");
    expectRefusal(".entry k() {} .entry k() {}", "k is defined twice");
    expectRefusal(".entry k() { a: a: }", "declared twice");
    expectRefusal(".global .u32 x = 1 / 0;", "has no value");
    expectRefusal(".global .u8 x[1] = {1, 2};", "longer than its variable");
    expectRefusal(".global .align 3 .u8 x;", "power of two");
    expectRefusal(".global .u64 x = 18446744073709551616;", "expected a number");
}

TEST(Parser, RefusesWhatIsPastALimit) {
    expectRefusal(".entry k() " + repeated("{", 100000), "nested deeper");
    expectRefusal(".global .u32 x = " + repeated("(", 100000), "nested deeper");
    expectRefusal(".global .u32 x = " + repeated("-", 100000), "nested deeper");
    expectRefusal(".global .u32 x = " + repeated("0?0:", 100000), "nested deeper");
    expectRefusal(".global .u32 x[] = " + repeated("{", 100000), "nested deeper");
    expectRefusal(".global .u64 x[4294967296][4294967296];", "larger than the limit");
    expectRefusal(".global .u8 x[-1];", "larger than the limit");
    expectRefusal(".global .u8 x[2][1000000000] = {{1}};", "initialisers are larger");
    expectRefusal(".entry k() { .reg .b32 %r<4000000000>; }", "past the limit");
    expectRefusal(".entry k() { .reg .b32 a<4000000>, b<4000000>; }", "registers");
    expectRefusal(".entry k() .maxntid 65536, 65536 {}", "threads");
    expectRefusal(".entry k() { add " + repeated("a,", 1000), "operands");
}

}  // namespace
}  // namespace cudalab::ptx
