// Moving fragments: wmma.load, wmma.store, ldmatrix and movmatrix.
#include "base/text.hpp"
#include "isa/fragment.hpp"
#include "isa/lanewise.hpp"

namespace cudalab::isa {
namespace {

using Kind = ptx::Operand::Kind;

// These instructions meet the whole warp, so what one lane stored before them another may load in them.
constexpr std::string_view meet = "bar.warp.sync 0xffffffff;\n";

using Tile = std::array<std::array<uint16_t, 8>, 8>;

Row transposedTile(const Row& row) {
    const auto tile = std::bit_cast<Tile>(row.lane);
    Tile transposed;
    for (size_t line = 0; line < 8; ++line)
        for (size_t at = 0; at < 8; ++at) transposed[line][at] = tile[at][line];
    return std::bit_cast<Row>(transposed);
}

void transposeTile(Lanes& lanes, const Instruction& instruction) {
    lanes.write(instruction.rows[0], transposedTile(lanes.read(instruction.rows[1])));
}

constexpr uint32_t transposes = Mode::own(0);

// The second half of ldmatrix: lane 8i + g has loaded line g of tile i, as four words.
void spreadLines(Lanes& lanes, const Instruction& instruction) {
    const RowRef* in = instruction.rows + instruction.outputs;
    const std::array quarters{&lanes.read(in[0]), &lanes.read(in[1]), &lanes.read(in[2]), &lanes.read(in[3])};
    std::array<uint32_t, size_t{4} * laneCount> words;
    for (size_t lane = 0; lane < laneCount; ++lane)
        for (size_t quarter = 0; quarter < 4; ++quarter) words[4 * lane + quarter] = (*quarters[quarter])[lane];
    for (size_t tile = 0; tile < instruction.outputs; ++tile) {
        const Row row = rowOf([&](size_t lane) { return words[tile * laneCount + lane]; });
        lanes.write(instruction.rows[tile], Mode{instruction.mode}.has(transposes) ? transposedTile(row) : row);
    }
}

std::string takeSpace(Decoder& decoder) {
    if (decoder.takeOneOf({"shared", "shared::cta"})) return ".shared";
    return decoder.take("global") ? ".global" : "";
}

std::optional<std::string> expandLoadMatrix(Decoder& decoder) {
    const auto& operands = decoder.statement().operands;
    const auto count = decoder.takeOneOf({"x1", "x2", "x4"});
    if (!count || !decoder.take("m8n8") || !decoder.take("b16") || operands.size() != 2) return std::nullopt;
    const uint32_t tiles = 1U << *count;
    if (decoder.scalarsIn(0) != tiles || operands[1].kind != Kind::address) return std::nullopt;
    constexpr std::string_view line = "{%line0, %line1, %line2, %line3}";
    std::string text = concat(".reg .b32 %line<4>; .reg .pred %givesLine;\n", meet);
    if (tiles < 4) {
        for (uint32_t word = 0; word < 4; ++word) text += concat("mov.b32 %line", word, ", 0;\n");
        text += concat("setp.lt.u32 %givesLine, %laneid, ", 8 * tiles, ";\n@%givesLine ");
    }
    text += concat("ld", takeSpace(decoder), ".v4.b32 ", line, ", ", textOf(operands[1]), ";\n", meet);
    return text +
           concat("spreadlines", decoder.take("trans") ? ".trans " : " ", textOf(operands[0]), ", ", line, ";\n");
}

// Writes the loads or stores of a wmma fragment. Memory is `stride` elements from one major line to the next.
class FragmentAccess {
public:
    FragmentAccess(const Fragment& fragment, uint32_t bits, bool crosswise, bool stores, std::string space)
        : fragment_(fragment), bits_(bits), crosswise_(crosswise), stores_(stores), space_(std::move(space)) {}

    std::string write(const ptx::Operand& address, const std::string& stride,
                      const std::vector<std::string>& registers) {
        // Halves that lie crosswise move as whole words, and are transposed in registers.
        const bool byElement = crosswise_ && bits_ != 16;
        add(".reg .b32 %tileStride, %tileLine, %tilePart, %tileWord; .reg .b64 %tileStart, %tileAt");
        add("mul.lo.u32 %tileStride, ", stride, ", ", bits_);
        add("shr.u32 %tileStride, %tileStride, 3");
        add("shr.u32 %tileLine, %laneid, 2");
        add("and.b32 %tilePart, %laneid, 3");
        add("mov.b64 %tileStart, ", address.name.empty() ? "0" : address.name);
        if (byElement) {
            add("mul.lo.u32 %tilePart, %tilePart, ", fragment_.perLane);
            add("mad.wide.u32 %tileStart, %tilePart, %tileStride, %tileStart");
            add("mad.wide.u32 %tileStart, %tileLine, ", bits_ / 8, ", %tileStart");
        } else {
            add("mad.wide.u32 %tileStart, %tileLine, %tileStride, %tileStart");
            add("mad.wide.u32 %tileStart, %tilePart, ", fragment_.perLane * bits_ / 8, ", %tileStart");
        }
        offset_ = address.value;
        text_ += meet;
        for (uint32_t tile = 0; tile < fragment_.tiles(); ++tile) {
            const std::string* first = &registers[size_t{tile} * fragment_.registersPerTile];
            byElement ? moveElements(fragment_.origin(tile), first) : moveWords(fragment_.origin(tile), first);
        }
        if (!stores_) text_ += meet;  // nothing makes a lane wait for the others' parts of a store
        for (size_t copy = fragment_.registers(); copy < registers.size(); ++copy)
            add("mov.b32 ", registers[copy], ", ", registers[copy % fragment_.registers()]);
        return text_;
    }

private:
    template <class... Parts>
    void add(const Parts&... parts) {
        text_ += concat(parts..., ";\n");
    }

    void move(const std::string& type, const std::string& value, uint32_t major, uint32_t minor) {
        if (major != major_) add("mad.wide.u32 %tileAt, %tileStride, ", major, ", %tileStart");
        major_ = major;
        const std::string address = concat("[%tileAt+", offset_ + minor * bits_ / 8, "]");
        add(stores_ ? "st" : "ld", space_, type, " ", stores_ ? address : value, ", ", stores_ ? value : address);
    }

    void moveWords(Fragment::Origin origin, const std::string* registers) {
        const std::string type = bits_ == 64 ? ".b64" : ".b32";
        constexpr std::string_view transpose = "movmatrix.sync.aligned.m8n8.trans.b16 ";
        if (crosswise_) {
            if (stores_) add(transpose, "%tileWord, ", registers[0]);
            move(type, "%tileWord", origin.along, origin.line);
            if (!stores_) add(transpose, registers[0], ", %tileWord");
        } else if (fragment_.registersPerTile == 2) {
            move(".v2" + type, concat("{", registers[0], ", ", registers[1], "}"), origin.line, origin.along);
        } else {
            move(type, registers[0], origin.line, origin.along);
        }
    }

    void moveElements(Fragment::Origin origin, const std::string* registers) {
        for (uint32_t index = 0; index < fragment_.perLane; ++index) {
            const bool packs = bits_ == 8 && index > 0;
            move(concat(".b", bits_), packs ? "%tileWord" : registers[index], origin.along + index, origin.line);
            if (packs) add("bfi.b32 ", registers[0], ", %tileWord, ", registers[0], ", ", 8 * index, ", 8");
        }
    }

    Fragment fragment_;
    uint32_t bits_;
    bool crosswise_;  // whether the fragment's lines run across those of memory
    bool stores_;
    std::string space_;
    std::string text_;
    int64_t offset_ = 0;
    uint32_t major_ = ~0U;  // the line that %tileAt is in
};

bool holdsIn(Shape shape, Role role, Element element) {
    if (role != Role::accumulator) return multiplies(true, shape, element);
    bool found = false;
    for (const Element factor : {Element::f16, Element::tf32, Element::f64, Element::s8, Element::s4, Element::b1})
        found |= multiplies(true, shape, factor) && accumulatesIn(factor, element);
    return found;
}

std::optional<std::string> expandFragmentAccess(Decoder& decoder) {
    const bool stores = decoder.take("store");
    if (!stores && !decoder.take("load")) return std::nullopt;
    const auto matrix = stores ? decoder.takeOneOf({"d"}) : decoder.takeOneOf({"a", "b", "c"});
    const auto layout = decoder.takeOneOf({"row", "col"});
    const auto shapeIndex = takeShape(decoder);
    const auto element = takeElement(decoder);
    const auto& operands = decoder.statement().operands;
    if (!matrix || !layout || !shapeIndex || !element || operands.size() < 2 || operands.size() > 3)
        return std::nullopt;

    const Role role = stores ? Role::accumulator : static_cast<Role>(*matrix);
    const Shape shape = shapeAt(*shapeIndex);
    if (!holdsIn(shape, role, *element)) return std::nullopt;
    const bool holdsColumns = role == Role::accumulator ? shape.transposed() : role == Role::b;
    const bool crosswise = holdsColumns != (*layout == 1);
    const ptx::Operand& address = operands[stores ? 0 : 1];
    std::vector<std::string> registers;
    for (const ptx::Operand& scalar : operands[stores ? 1 : 0].elements) registers.push_back(textOf(scalar));
    if (registers.size() != writtenRegisters(true, shape, role, *element)) return std::nullopt;
    if (address.kind != Kind::address || (crosswise && bitsOf(*element) < 8)) return std::nullopt;

    const Fragment fragment(shape, role, *element);
    const uint32_t dense = crosswise ? 8 * fragment.lineTiles : 4 * fragment.perLane * fragment.alongTiles;
    return FragmentAccess(fragment, bitsOf(*element), crosswise, stores, takeSpace(decoder))
        .write(address, operands.size() == 3 ? textOf(operands[2]) : std::to_string(dense), registers);
}

}  // namespace

Form selectMatrixMove(Decoder& decoder) {
    decoder.meeting = Meeting::wholeWarp;
    if (decoder.is("spreadlines") && decoder.scalarsIn(0) >= 1 && decoder.scalarsIn(0) <= 4) {
        decoder.takeFlag("trans", transposes);
        decoder.cost(Unit::shuffle, 0);
        decoder.retype(std::vector(decoder.scalarsIn(0), Type::b32), std::vector(4, Type::b32));
        return {spreadLines};
    }
    if (!decoder.is("movmatrix")) return {};
    for (const std::string_view modifier : {"sync", "aligned", "m8n8", "trans", "b16"})
        if (!decoder.take(modifier)) return {};
    decoder.cost(Unit::shuffle);
    decoder.retype(Type::b32, Type::b32, 1);
    return {transposeTile};
}

std::optional<std::string> expandMatrixAccess(Decoder& decoder) {
    if (!decoder.take("sync") || !decoder.take("aligned")) return std::nullopt;
    return decoder.is("wmma") ? expandFragmentAccess(decoder) : expandLoadMatrix(decoder);
}

}  // namespace cudalab::isa
