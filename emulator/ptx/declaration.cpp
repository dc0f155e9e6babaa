#include "ptx/declaration.hpp"

#include <algorithm>
#include <bit>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ptx/constant.hpp"

namespace cudalab::ptx {
namespace {

std::optional<Space> spaceNamed(std::string_view directive) {
    if (directive == ".reg") return Space::reg;
    if (directive == ".param") return Space::param;
    if (directive == ".local") return Space::local;
    if (directive == ".shared") return Space::shared;
    if (directive == ".global") return Space::global;
    if (directive == ".const") return Space::constant;
    return std::nullopt;
}

uint32_t parseAlignment(Lexer& lexer) {
    const uint64_t alignment = parseCount(lexer, limits::alignment, "an alignment");
    if (!std::has_single_bit(alignment)) lexer.fail(concat("an alignment of ", alignment, " is not a power of two"));
    return static_cast<uint32_t>(alignment);
}

uint64_t bitsAs(Type type, Constant value) {
    if (type == Type::f32 && value.kind != Constant::Kind::float32) {
        return std::bit_cast<uint32_t>(static_cast<float>(value.real()));
    }
    return type == Type::f64 ? std::bit_cast<uint64_t>(value.real()) : value.bits;
}

}  // namespace

bool DeclarationParser::atDeclaration() const { return spaceNamed(lexer_.peek().text).has_value(); }

std::vector<Variable> DeclarationParser::declaration(bool external) {
    const Variable common = header();
    std::vector<Variable> variables;
    do {
        Variable& variable = variables.emplace_back(common);
        variable.external = external;
        const std::vector<uint64_t> extents = declarator(variable);
        if (!lexer_.accept("=")) continue;
        if (variable.space != Space::global && variable.space != Space::constant) {
            lexer_.fail("only .global and .const variables have initialisers");
        }
        initializer(variable, extents, 0);
        if (variable.bytes == 0) variable.bytes = variable.initial.size();
        if (variable.initial.size() > variable.bytes) lexer_.fail("the initialiser is longer than its variable");
    } while (lexer_.accept(","));
    lexer_.expect(";");
    return variables;
}

std::vector<Variable> DeclarationParser::parameters() {
    std::vector<Variable> list;
    lexer_.expect("(");
    while (!lexer_.accept(")")) {
        if (!list.empty()) lexer_.expect(",");
        if (!lexer_.at(".param") && !lexer_.at(".reg")) lexer_.failExpecting("a parameter");
        declarator(list.emplace_back(header()));
        if (list.back().registers != 0) lexer_.fail("a parameter cannot be a range of registers");
    }
    return list;
}

Variable DeclarationParser::header() {
    Variable variable{.space = spaceNamed(lexer_.take()).value_or(Space::reg), .alignment = 0};
    std::optional<Type> type;
    uint32_t width = 1;
    while (lexer_.at(Token::Kind::dotted)) {
        if (lexer_.accept(".align")) {
            variable.alignment = parseAlignment(lexer_);
        } else if (lexer_.accept(".ptr")) {  // what follows describes the memory pointed to
            if (atDeclaration()) lexer_.take();
            if (lexer_.accept(".align")) parseAlignment(lexer_);
        } else if (lexer_.accept(".attribute")) {
            for (const char* word : {"(", ".managed", ")"}) lexer_.expect(word);
            variable.managed = true;
        } else if (lexer_.at(".v2") || lexer_.at(".v4")) {
            width = lexer_.take() == ".v2" ? 2 : 4;
        } else if (lexer_.at(".texref") || lexer_.at(".surfref") || lexer_.at(".samplerref")) {
            throw Unsupported(concat("a ", lexer_.take(), " variable"));
        } else {
            type = typeNamed(lexer_.peek().text.substr(1));
            if (!type) lexer_.failExpecting("a type");
            lexer_.take();
        }
    }
    if (!type) lexer_.failExpecting("a type");
    variable.type = *type;
    variable.bytes = uint64_t{bytesOf(*type)} * width;
    if (variable.alignment == 0) variable.alignment = static_cast<uint32_t>(variable.bytes);
    return variable;
}

std::vector<uint64_t> DeclarationParser::declarator(Variable& variable) {
    variable.name = lexer_.expect(Token::Kind::name, "a name");
    if (variable.space == Space::reg && lexer_.accept("<")) {
        variable.registers = static_cast<uint32_t>(parseCount(lexer_, limits::registers, "a count of registers"));
        lexer_.expect(">");
    }
    std::vector<uint64_t> extents;
    while (variable.space != Space::reg && lexer_.accept("[")) {
        extents.push_back(extents.empty() && lexer_.at("]") ? 0 : parseInteger(lexer_));
        lexer_.checkDepth(static_cast<uint32_t>(extents.size()));
        lexer_.expect("]");
    }
    for (auto extent = extents.rbegin(); extent != extents.rend(); ++extent) {
        if (__builtin_mul_overflow(variable.bytes, *extent, &variable.bytes) ||
            variable.bytes > limits::variableBytes) {
            lexer_.fail(concat("the variable is larger than the limit of ", limits::variableBytes >> 30, " GiB"));
        }
        *extent = variable.bytes;
    }
    return extents;
}

void DeclarationParser::initializer(Variable& variable, std::span<const uint64_t> extents, uint32_t depth) {
    lexer_.checkDepth(depth);
    if (!lexer_.accept("{")) {
        element(variable);
        return;
    }
    const uint64_t start = variable.initial.size();
    for (bool first = true; !lexer_.accept("}"); first = false) {
        if (!first) lexer_.expect(",");
        initializer(variable, extents, depth + 1);
    }
    if (depth == 0 || depth >= extents.size()) return;
    const uint64_t given = variable.initial.size() - start;
    if (given > extents[depth]) lexer_.fail("a row of the initialiser is too long");
    extend(variable, extents[depth] - given);
}

void DeclarationParser::element(Variable& variable) {
    const uint64_t offset = variable.initial.size();
    const uint32_t bytes = bytesOf(variable.type);
    extend(variable, bytes);
    if (atSymbol()) {
        variable.relocations.push_back(symbol(offset, std::min(bytes, 8U)));
        return;
    }
    uint64_t bits = bitsAs(variable.type, parseConstant(lexer_));
    if (lexer_.accept("(")) {  // 0xFF00(x) is the second byte of x: pointers in packed structs are written so
        const auto shift = static_cast<uint32_t>(std::countr_zero(bits | 1ULL << 63));
        if (shift % 8 != 0 || bits >> shift != 0xFF) lexer_.fail("a mask must select one byte");
        if (atSymbol()) {
            variable.relocations.emplace_back(symbol(offset, 1)).shift = shift;
            bits = 0;
        } else {
            bits = (bits & static_cast<uint64_t>(parseInteger(lexer_))) >> shift;
        }
        lexer_.expect(")");
    }
    for (uint32_t i = 0; i < bytes; ++i, bits >>= 8) variable.initial[offset + i] = static_cast<uint8_t>(bits);
}

bool DeclarationParser::atSymbol() const { return lexer_.at(Token::Kind::name) && !lexer_.at("WARP_SZ"); }

Relocation DeclarationParser::symbol(uint64_t offset, uint32_t bytes) {
    Relocation relocation{.offset = offset, .symbol = std::string(lexer_.take()), .bytes = bytes};
    if (relocation.symbol == "generic" && lexer_.accept("(")) {
        relocation.symbol = lexer_.expect(Token::Kind::name, "a variable's name");
        lexer_.expect(")");
    }
    relocation.addend = parseOffset(lexer_);
    return relocation;
}

void DeclarationParser::extend(Variable& variable, uint64_t bytes) {
    if (bytes > initializerBytesLeft_) {
        lexer_.fail(concat("the initialisers are larger than the limit of ", limits::initializerBytes >> 20, " MiB"));
    }
    initializerBytesLeft_ -= bytes;
    variable.initial.resize(variable.initial.size() + bytes);
}

}  // namespace cudalab::ptx
