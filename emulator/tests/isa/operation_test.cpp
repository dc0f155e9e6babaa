// What an instruction computes is compared with a GPU in tests/instructions. These test the interface around it.
#include "isa/operation.hpp"

#include <gtest/gtest.h>

#include <random>

#include "ptx/parser.hpp"

namespace cudalab::isa {
namespace {

ptx::Statement statementOf(const std::string& text) { return ptx::parseBody(text + ";").body.at(0); }

uint8_t rowsOf(const std::vector<ptx::Type>& types, bool carry) {
    uint8_t rows = carry ? 1 : 0;
    for (const ptx::Type type : types) rows += ptx::bytesOf(type) == 8 ? 2 : 1;
    return rows;
}

constexpr uint32_t untouched = 0x5a5a5a5a;

// Runs an operation on inputs[i], or on zeros past their end, and returns its outputs.
std::vector<Row> execute(const Operation& operation, const std::vector<Row>& inputs, LaneMask active = allLanes) {
    Instruction instruction{operation.run, nullptr, operation.mode, rowsOf(operation.outputs, operation.carry.writes),
                            rowsOf(operation.inputs, operation.carry.reads)};
    std::vector<Row> rows(instruction.outputs, broadcast(untouched));
    rows.insert(rows.end(), inputs.begin(), inputs.end());
    rows.resize(instruction.outputs + instruction.inputs);
    std::vector<RowRef> refs(rows.size());
    for (uint32_t row = 0; row < rows.size(); ++row) refs[row].offset = row * sizeof(Row);
    instruction.rows = refs.data();
    Lanes lanes;
    lanes.bind(RowRef::frame, rows.data());
    lanes.activate(active);
    instruction.run(lanes, instruction);
    rows.resize(instruction.outputs);
    return rows;
}

std::vector<Row> execute(const std::string& text, const std::vector<Row>& inputs, LaneMask active = allLanes) {
    const auto operation = select(statementOf(text));
    if (!operation) throw std::invalid_argument(text);
    return execute(*operation, inputs, active);
}

std::vector<Row> randomRows(std::mt19937& random) {
    constexpr std::array<uint32_t, 6> edges{0, 1, ~0U, 0x80000000, 0x7f800000, 0x7fffffff};
    std::vector<Row> rows(48);
    for (Row& row : rows)
        for (uint32_t& lane : row.lane) lane = random() % 2 == 0 ? random() : edges[random() % edges.size()];
    return rows;
}

constexpr std::array lanewise{"add.s32 d, a, b",         "add.s64 d, a, b",
                              "div.s32 d, a, b",         "rem.s64 d, a, b",
                              "mad.wide.u32 d, a, b, c", "addc.cc.u64 d, a, b",
                              "shl.b64 d, a, b",         "bfe.s64 d, a, b, c",
                              "prmt.b32.f4e d, a, b, c", "setp.lt.and.f32 p|q, a, b, c",
                              "selp.b64 d, a, b, c",     "fma.rm.ftz.f32 d, a, b, c",
                              "div.rp.f64 d, a, b",      "ex2.approx.f32 d, a",
                              "fma.rn.f16x2 d, a, b, c", "cvt.rzi.u64.f64 d, a",
                              "cvt.rn.f16.s32 d, a",     "vabsdiff4.u32.u32.u32.add d, a, b, c"};

TEST(Operation, ComputesActiveLanesAlikeAndLeavesTheRest) {
    std::mt19937 random(1);
    for (const char* text : lanewise) {
        const std::vector<Row> inputs = randomRows(random);
        const LaneMask active = random();
        const std::vector<Row> whole = execute(text, inputs);
        const std::vector<Row> part = execute(text, inputs, active);
        for (size_t row = 0; row < whole.size(); ++row)
            for (uint32_t lane = 0; lane < laneCount; ++lane)
                ASSERT_EQ(part[row][lane], hasLane(active, lane) ? whole[row][lane] : untouched) << text;
    }
}

TEST(Operation, InactiveMembersTakeNoPart) {
    const Row all = broadcast(allLanes);
    const Row index = rowOf([](uint32_t lane) { return lane; });
    EXPECT_EQ(execute("vote.sync.ballot.b32 d, a, m", {all, all}, 0xf0)[0][4], 0xf0);
    EXPECT_EQ(execute("vote.sync.all.pred d, a, m", {predicateOf(0xf0), all}, 0xf0)[0][4], ~0U);
    EXPECT_EQ(execute("match.any.sync.b32 d, a, m", {all, all}, 0xf0)[0][7], 0xf0);
    EXPECT_EQ(execute("redux.sync.add.u32 d, a, m", {index, all}, 0xf0)[0][5], 4 + 5 + 6 + 7);
    EXPECT_EQ(execute("redux.sync.min.s32 d, a, m", {index, all}, 0xf0)[0][5], 4);
}

TEST(Operation, RefusesWhatItDoesNotModel) {
    for (const char* text :
         {"frobnicate.s32 d, a",
          "add d, a, b",
          "add.s32 d, a",
          "add.s32 d, a, b, c",
          "add.s32.s32 d, a, b",
          "add.u8 d, a, b",
          "add.sat.u32 d, a, b",
          "add.rn.rz.f32 d, a, b",
          "add.ftz.f64 d, a, b",
          "add.s16x2 d, a, b",
          "add.bf16 d, a, b",
          "mul.s32 d, a, b",
          "mul.wide.s64 d, a, b",
          "fma.f32 d, a, b, c",
          "div.f32 d, a, b",
          "neg.u32 d, a",
          "setp.lt.b32 p, a, b",
          "setp.ltu.s32 p, a, b",
          "cvt.f32.s32 d, a",
          "cvt.s32.f32 d, a",
          "cvt.rn.satfinite.e4m3x2.f32 d, a, b",
          "sin.approx.f64 d, a",
          "vote.ballot.b32 d, a",
          "mma.sync.aligned.m8n8k4.row.col.f16.f16.f16.f16 {a, b, c, d}, {a, b}, {a, b}, {a, b, c, d}",
          "wmma.load.a.sync.aligned.row.m16n16k16.f16 {a, b}, [p], 16",
          "wmma.load.a.sync.aligned.col.m8n8k32.s4 {a}, [p], 32",
          "ldmatrix.sync.aligned.m8n8.x4.b16 {a}, [p]",
          "tex.cube.v4.f32.f32 {a, b, c, d}, [t, {x, y, z, w}]",
          "tex.2d.v4.f32.f32 {a, b, c, d}, [t, {x}]"}) {
        EXPECT_FALSE(select(statementOf(text))) << text;
        EXPECT_FALSE(expand(statementOf(text))) << text;
    }
    for (const char* text : {"atom.global.inc.s32 d, [p], a", "atom.min.f32 d, [p], a", "atom.add.v2.f32 d, [p], a"})
        EXPECT_EQ(selectAtomic(statementOf(text), false), nullptr) << text;
}

// Under a sanitizer, this also shows that no accepted statement makes a handler reach outside its rows.
TEST(Operation, AnyMixOfModifiersIsRefusedOrRuns) {
    std::vector<ptx::Statement> seeds;
    std::vector<std::string> words;
    seeds.reserve(lanewise.size());
    for (const char* text : lanewise) seeds.push_back(statementOf(text));
    for (const char* text :
         {"mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {a, b, c, d}, {a, b}, {a}, {a, b, c, d}",
          "mma.sync.aligned.m8n8k16.row.col.s32.s8.u8.s32 {a, b}, {a}, {a}, {a, b}",
          "wmma.load.b.sync.aligned.row.m16n16k16.global.bf16 {a, b, c, d}, [p], 16",
          "wmma.store.d.sync.aligned.col.m8n8k4.f64 [p], {a, b}", "ldmatrix.sync.aligned.m8n8.x2.trans.b16 {a, b}, [p]",
          "tex.a2d.v4.f32.f32 {a, b, c, d}, [t, {l, x, y, y}]", "match.all.sync.b64 d|p, a, m",
          "set.ne.u32.f16x2 d, a, b", "redux.sync.max.s32 d, a, m"})
        seeds.push_back(statementOf(text));
    for (const ptx::Statement& seed : seeds) words.insert(words.end(), seed.modifiers.begin(), seed.modifiers.end());

    std::mt19937 random(2);
    const std::vector<Row> inputs = randomRows(random);
    uint32_t accepted = 0;
    for (uint32_t round = 0; round < 30000; ++round) {
        ptx::Statement statement = seeds[random() % seeds.size()];
        std::vector<std::string>& modifiers = statement.modifiers;
        modifiers[random() % modifiers.size()] = words[random() % words.size()];
        if (random() % 4 == 0) modifiers.push_back(words[random() % words.size()]);
        if (random() % 8 == 0) statement.operands.resize(random() % 6);
        if (const auto operation = select(statement)) {
            ++accepted;
            execute(*operation, inputs, random());
        } else if (const auto text = expand(statement); text && !statement.operands.back().name.empty()) {
            EXPECT_FALSE(ptx::parseBody(*text).body.empty());
        }
    }
    EXPECT_GT(accepted, 1000);
}

TEST(Operation, AnExpansionCanNameRegistersOfAnInnerScope) {
    const ptx::Statement statement =
        ptx::parseBody("{ .reg .b32 r; ldmatrix.sync.aligned.m8n8.x1.shared.b16 {r}, [p+16]; }").body.at(0);
    const ptx::Function expansion = ptx::parseBody(expand(statement).value_or(""));
    ASSERT_FALSE(expansion.body.empty());
    EXPECT_EQ(expansion.body.back().operands[0].elements.at(0).name, statement.operands[0].elements[0].name);
}

}  // namespace
}  // namespace cudalab::isa
