// vote, match and redux. Each lane takes part with the active lanes of its own member mask.
#include "isa/lanewise.hpp"

namespace cudalab::isa {
namespace {

enum Vote : uint32_t { ballot, all, any, uniform };
enum Reduction : uint32_t { sum, least, most, conjunction, disjunction, parity };

Row groupsOf(const Lanes& lanes, const Instruction& instruction) {
    const Row& members = lanes.read(instruction.rows[instruction.outputs + instruction.inputs - 1]);
    return rowOf([&](uint32_t lane) { return members[lane] & lanes.active(); });
}

template <Vote Kind>
void vote(Lanes& lanes, const Instruction& instruction) {
    const LaneMask ayes = maskOf(lanes.read(instruction.rows[1]));
    const Row groups = groupsOf(lanes, instruction);
    lanes.write(instruction.rows[0], rowOf([&](uint32_t lane) {
                    const LaneMask votes = ayes & groups[lane];
                    if (Kind == ballot) return votes;
                    if (Kind == any) return truth(votes != 0);
                    return truth(votes == groups[lane]) | truth(Kind == uniform && votes == 0);
                }));
}

template <bool All>
void match(Lanes& lanes, const Instruction& instruction) {
    const Row& low = lanes.read(instruction.rows[instruction.outputs]);
    const Row& high = lanes.read(instruction.rows[instruction.outputs + instruction.inputs - 2]);
    const Row groups = groupsOf(lanes, instruction);
    std::array<Row, 2> out{};
    for (LaneMask rest = lanes.active(); rest != 0;) {
        const uint32_t leader = firstLane(rest);
        const LaneMask equal =
            lanesWhere([&](uint32_t lane) { return ((low[lane] ^ low[leader]) | (high[lane] ^ high[leader])) == 0; });
        forEachLane(equal & rest, [&](uint32_t lane) {
            out[1][lane] = truth((groups[lane] & ~equal) == 0);
            out[0][lane] = groups[lane] & (All ? out[1][lane] : equal);
        });
        rest &= ~equal;
    }
    writeOutputs(lanes, instruction, out.data());
}

// Flipping the top bit orders signed values as unsigned ones, and flipping all of them turns max into min.
uint32_t reduceGroup(Mode mode, const Row& values, LaneMask group) {
    const Row member = predicateOf(group);
    const auto fold = [&](uint32_t identity, uint32_t flip, auto combine) {
        uint32_t total = identity;
        for (uint32_t lane = 0; lane < laneCount; ++lane)
            total = combine(total, ((values[lane] ^ flip) & member[lane]) | (identity & ~member[lane]));
        return total ^ flip;
    };
    const uint32_t kind = mode.choice();
    if (kind == sum) return fold(0, 0, [](uint32_t a, uint32_t b) { return a + b; });
    if (kind == parity) return fold(0, 0, [](uint32_t a, uint32_t b) { return a ^ b; });
    if (kind > most) return fold(0, truth(kind == conjunction), [](uint32_t a, uint32_t b) { return a | b; });
    const uint32_t flip = (mode.source() == Type::s32 ? 1U << 31 : 0) ^ truth(kind == most);
    return fold(~0U, flip, [](uint32_t a, uint32_t b) { return a < b ? a : b; });
}

void reduce(Lanes& lanes, const Instruction& instruction) {
    const Row& values = lanes.read(instruction.rows[1]);
    const Row groups = groupsOf(lanes, instruction);
    Row out{};
    for (LaneMask rest = lanes.active(); rest != 0;) {
        const uint32_t leader = firstLane(rest);
        const uint32_t total = reduceGroup({instruction.mode}, values, groups[leader]);
        const LaneMask group = rest & lanesWhere([&](uint32_t lane) { return groups[lane] == groups[leader]; });
        forEachLane(group, [&](uint32_t lane) { out[lane] = total; });
        rest &= ~group;
    }
    writeOutputs(lanes, instruction, &out);
}

}  // namespace

Form selectWarp(Decoder& decoder) {
    if (!decoder.take("sync")) return {};
    decoder.meeting = Meeting::masked;
    const Type type = decoder.takeType();
    if (decoder.is("vote")) {
        const auto kind = decoder.takeOneOf({"ballot", "all", "any", "uni"});
        if (!kind || type != (*kind == ballot ? Type::b32 : Type::pred)) return {};
        decoder.retype(std::array{type}, std::array{Type::pred, Type::b32});
        return {std::array{vote<ballot>, vote<all>, vote<any>, vote<uniform>}[*kind]};
    }
    decoder.cost(Unit::shuffle);
    if (decoder.is("match") && (type == Type::b32 || type == Type::b64)) {
        const bool everyone = decoder.take("all");
        if (!everyone && !decoder.take("any")) return {};
        const std::array outputs{Type::b32, Type::pred};
        decoder.retype({outputs.data(), everyone && decoder.scalarsIn(0) == 2 ? 2U : 1U}, std::array{type, Type::b32});
        return {everyone ? match<true> : match<false>};
    }
    const auto kind = decoder.takeOneOf({"add", "min", "max", "and", "or", "xor"});
    if (!decoder.is("redux") || !kind) return {};
    if (*kind <= most ? type != Type::s32 && type != Type::u32 : type != Type::b32) return {};
    decoder.mode.bits |= Mode::choosing(*kind) | Mode::from(type);
    decoder.retype(std::array{type}, std::array{type, Type::b32});
    return {reduce};
}

}  // namespace cudalab::isa
