#include "ptx/instruction.hpp"

#include <utility>

#include "base/text.hpp"
#include "ptx/constant.hpp"
#include "ptx/limits.hpp"

namespace cudalab::ptx {
namespace {

using Kind = Operand::Kind;

bool atName(const Lexer& lexer) { return lexer.at(Token::Kind::name) && !lexer.at("WARP_SZ"); }

bool atNegatedName(const Lexer& lexer) {
    if (!lexer.at("!")) return false;
    Lexer ahead = lexer;
    ahead.take();
    return atName(ahead);
}

Operand parseScalar(Lexer& lexer) {
    Operand operand{.negated = atNegatedName(lexer)};
    if (operand.negated) lexer.take();
    if (atName(lexer)) {
        operand.name = lexer.take();
        if (lexer.at(Token::Kind::dotted)) operand.name += lexer.take();
        operand.value = parseOffset(lexer);
        return operand;
    }
    const Constant constant = parseConstant(lexer);
    operand.kind = constant.kind == Constant::Kind::float32 ? Kind::float32 : Kind::float64;
    if (constant.isInteger()) operand.kind = Kind::integer;
    operand.value = static_cast<int64_t>(constant.bits);
    return operand;
}

// Reads operands, with commas between them, up to and including `close`.
template <class ParseOne>
std::vector<Operand> parseSequence(Lexer& lexer, std::string_view close, ParseOne parseOne) {
    std::vector<Operand> operands;
    if (lexer.accept(close)) return operands;
    operands.reserve(3);
    do {
        if (operands.size() == limits::operands) lexer.fail(concat("more than ", limits::operands, " operands"));
        operands.push_back(parseOne(lexer));
    } while (lexer.accept(","));
    lexer.expect(close);
    return operands;
}

Operand parseValue(Lexer& lexer) {
    if (!lexer.accept("{")) return parseScalar(lexer);
    return {.kind = Kind::vector, .elements = parseSequence(lexer, "}", parseScalar)};
}

Operand parseAddress(Lexer& lexer) {
    Operand address{.kind = Kind::address};
    if (atName(lexer)) {
        address.name = lexer.take();
        address.value = parseOffset(lexer);
    } else {
        address.value = parseInteger(lexer);
    }
    if (lexer.accept(",")) {
        address.elements = parseSequence(lexer, "]", parseValue);
    } else {
        lexer.expect("]");
    }
    return address;
}

Operand parseOperand(Lexer& lexer) {
    if (lexer.accept("[")) return parseAddress(lexer);
    Operand first = parseValue(lexer);
    if (!lexer.accept("|")) return first;
    Operand pair{.kind = Kind::pair};
    pair.elements.push_back(std::move(first));
    pair.elements.push_back(parseScalar(lexer));
    return pair;
}

// Only in a call does a parenthesis open a list. Elsewhere it opens an expression.
Operand parseCallOperand(Lexer& lexer) {
    if (!lexer.accept("(")) return parseScalar(lexer);
    return {.kind = Kind::list, .elements = parseSequence(lexer, ")", parseScalar)};
}

}  // namespace

Statement parseInstruction(Lexer& lexer, std::string_view mnemonic) {
    Statement statement{.mnemonic = std::string(mnemonic)};
    statement.modifiers.reserve(2);
    while (lexer.at(Token::Kind::dotted)) {
        if (statement.modifiers.size() == limits::modifiers) {
            lexer.fail(concat("more than ", limits::modifiers, " modifiers"));
        }
        statement.modifiers.emplace_back(lexer.take().substr(1));
    }
    statement.operands = parseSequence(lexer, ";", mnemonic == "call" ? parseCallOperand : parseOperand);
    return statement;
}

}  // namespace cudalab::ptx
