#include "ptx/constant.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>
#include <utility>

#include "base/spec.hpp"
#include "base/text.hpp"

namespace cudalab::ptx {
namespace {

using Kind = Constant::Kind;

Constant truth(bool value) { return {Kind::signedInteger, value ? 1U : 0U}; }

Constant fromReal(double value) { return {Kind::float64, std::bit_cast<uint64_t>(value)}; }

template <class Number, class... Base>
std::optional<Number> readWhole(std::string_view text, Base... base) {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
    if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return value;
}

std::optional<Constant> literalOf(std::string_view text) {
    const int prefix = text.size() > 2 && text[0] == '0' ? text[1] | 0x20 : 0;  // in lower case
    if (prefix == 'f' || prefix == 'd') {
        const auto bits = readWhole<uint64_t>(text.substr(2), 16);
        if (!bits || text.size() != (prefix == 'f' ? 10U : 18U)) return std::nullopt;
        return Constant{prefix == 'f' ? Kind::float32 : Kind::float64, *bits};
    }
    if (prefix != 'x' && std::ranges::any_of(text, [](char c) { return c == '.' || c == 'e' || c == 'E'; })) {
        const auto real = readWhole<double>(text);
        return real ? std::optional(fromReal(*real)) : std::nullopt;
    }
    const bool suffixed = text.back() == 'U';
    if (suffixed) text.remove_suffix(1);
    int base = text[0] == '0' ? 8 : 10;
    if (prefix == 'x' || prefix == 'b') {
        base = prefix == 'x' ? 16 : 2;
        text.remove_prefix(2);
    }
    const auto value = readWhole<uint64_t>(text, base);
    if (!value) return std::nullopt;
    return Constant{suffixed || *value > INT64_MAX ? Kind::unsignedInteger : Kind::signedInteger, *value};
}

Constant parseLiteral(Lexer& lexer) {
    const auto literal = lexer.at(Token::Kind::number) ? literalOf(lexer.peek().text) : std::nullopt;
    if (!literal) lexer.failExpecting("a number");
    lexer.take();
    return *literal;
}

// As in C. 0 for what is not a binary operator.
int precedenceOf(const Token& token) {
    static constexpr std::array<std::pair<std::string_view, int>, 18> table{{
        {"||", 1},
        {"&&", 2},
        {"|", 3},
        {"^", 4},
        {"&", 5},
        {"==", 6},
        {"!=", 6},
        {"<", 7},
        {">", 7},
        {"<=", 7},
        {">=", 7},
        {"<<", 8},
        {">>", 8},
        {"+", 9},
        {"-", 9},
        {"*", 10},
        {"/", 10},
        {"%", 10},
    }};
    if (token.text == "," || token.text == ";" || token.text == "]") return 0;  // nearly always
    const auto* found = std::ranges::find(table, token.text, &std::pair<std::string_view, int>::first);
    return found == table.end() ? 0 : found->second;
}

template <class Number>
std::optional<Constant> compare(std::string_view sign, Number left, Number right) {
    if (sign == "==") return truth(left == right);
    if (sign == "!=") return truth(left != right);
    if (sign == "<") return truth(left < right);
    if (sign == ">") return truth(left > right);
    if (sign == "<=") return truth(left <= right);
    if (sign == ">=") return truth(left >= right);
    return std::nullopt;
}

// Empty where the operation has no value.
std::optional<Constant> applyToReals(std::string_view sign, double left, double right) {
    if (sign == "+") return fromReal(left + right);
    if (sign == "-") return fromReal(left - right);
    if (sign == "*") return fromReal(left * right);
    if (sign == "/") return fromReal(left / right);
    return compare(sign, left, right);
}

std::optional<Constant> applyToIntegers(std::string_view sign, Constant left, Constant right) {
    const uint64_t a = left.bits;
    const uint64_t b = right.bits;
    const auto signedA = static_cast<int64_t>(a);
    const auto signedB = static_cast<int64_t>(b);
    const Kind kind = std::max(left.kind, right.kind);
    if (sign == "+") return Constant{kind, a + b};
    if (sign == "-") return Constant{kind, a - b};
    if (sign == "*") return Constant{kind, a * b};
    if (sign == "&") return Constant{kind, a & b};
    if (sign == "|") return Constant{kind, a | b};
    if (sign == "^") return Constant{kind, a ^ b};
    if (sign == "&&") return truth(a != 0 && b != 0);
    if (sign == "||") return truth(a != 0 || b != 0);
    if (sign == "<<" || sign == ">>") {
        if (b > 63) return std::nullopt;
        if (sign == "<<") return Constant{left.kind, a << b};
        return Constant{left.kind, left.kind == Kind::signedInteger ? static_cast<uint64_t>(signedA >> b) : a >> b};
    }
    if (sign == "/" || sign == "%") {
        if (b == 0) return std::nullopt;
        if (sign == "%") return Constant{Kind::signedInteger, a % b};  // PTX, unlike C, takes both as unsigned
        if (kind == Kind::unsignedInteger) return Constant{kind, a / b};
        return Constant{kind, signedB == -1 ? -a : static_cast<uint64_t>(signedA / signedB)};
    }
    return kind == Kind::signedInteger ? compare(sign, signedA, signedB) : compare(sign, a, b);
}

class ExpressionParser {
public:
    explicit ExpressionParser(Lexer& lexer) : lexer_(lexer) {}

    Constant conditional(uint32_t depth) {
        const Constant condition = binary(1, depth);
        if (!lexer_.accept("?")) return condition;
        const Constant ifTrue = conditional(depth + 1);
        lexer_.expect(":");
        const Constant ifFalse = conditional(depth + 1);
        return integerBits(condition) != 0 ? ifTrue : ifFalse;
    }

    [[nodiscard]] uint64_t integerBits(Constant value) const {
        if (!value.isInteger()) lexer_.fail("expected an integer, but found a floating-point number");
        return value.bits;
    }

private:
    Constant binary(int lowest, uint32_t depth) {
        Constant left = unary(depth);
        for (int precedence = 0; (precedence = precedenceOf(lexer_.peek())) >= lowest;) {
            const std::string_view sign = lexer_.take();
            const Constant right = binary(precedence + 1, depth);
            const auto result = left.isInteger() && right.isInteger() ? applyToIntegers(sign, left, right)
                                                                      : applyToReals(sign, left.real(), right.real());
            if (!result) lexer_.fail(concat('\'', sign, "' has no value for these operands"));
            left = *result;
        }
        return left;
    }

    Constant unary(uint32_t depth) {
        lexer_.checkDepth(depth);
        if (lexer_.at(Token::Kind::number)) return parseLiteral(lexer_);
        if (lexer_.accept("WARP_SZ")) return {Kind::signedInteger, spec::warpSize};
        if (lexer_.accept("+")) return unary(depth + 1);
        if (lexer_.accept("-")) return negated(unary(depth + 1));
        if (lexer_.accept("!")) return truth(integerBits(unary(depth + 1)) == 0);
        if (lexer_.accept("~")) return {Kind::unsignedInteger, ~integerBits(unary(depth + 1))};
        if (!lexer_.accept("(")) lexer_.failExpecting("a value");
        if (lexer_.at(".s64") || lexer_.at(".u64")) {
            const Kind kind = lexer_.take() == ".s64" ? Kind::signedInteger : Kind::unsignedInteger;
            lexer_.expect(")");
            return {kind, integerBits(unary(depth + 1))};
        }
        const Constant inner = conditional(depth + 1);
        lexer_.expect(")");
        return inner;
    }

    static Constant negated(Constant value) {
        if (value.isInteger()) return {value.kind, -value.bits};
        return {value.kind, value.bits ^ (1ULL << (value.kind == Kind::float32 ? 31 : 63))};
    }

    Lexer& lexer_;
};

}  // namespace

double Constant::real() const {
    if (kind == Kind::signedInteger) return static_cast<double>(static_cast<int64_t>(bits));
    if (kind == Kind::unsignedInteger) return static_cast<double>(bits);
    return kind == Kind::float32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

Constant parseConstant(Lexer& lexer) { return ExpressionParser(lexer).conditional(0); }

int64_t parseInteger(Lexer& lexer) {
    ExpressionParser parser(lexer);
    return static_cast<int64_t>(parser.integerBits(parser.conditional(0)));
}

int64_t parseOffset(Lexer& lexer) { return lexer.at("+") || lexer.at("-") ? parseInteger(lexer) : 0; }

uint64_t parseCount(Lexer& lexer, uint64_t limit, std::string_view what) {
    const auto literal = lexer.at(Token::Kind::number) ? literalOf(lexer.peek().text) : std::nullopt;
    if (!literal || !literal->isInteger()) lexer.failExpecting(what);
    if (literal->bits > limit) lexer.fail(concat(what, " of ", literal->bits, " is past the limit of ", limit));
    lexer.take();
    return literal->bits;
}

}  // namespace cudalab::ptx
