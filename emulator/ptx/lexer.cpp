#include "ptx/lexer.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ptx/limits.hpp"

namespace cudalab::ptx {
namespace {

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }

constexpr auto wordCharacters = [] {
    std::array<bool, 256> table{};
    for (size_t c = 0; c < table.size(); ++c) {
        table[c] = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$';
    }
    return table;
}();

bool inWord(char c) { return wordCharacters[static_cast<unsigned char>(c)]; }

bool isOperatorPair(char first, char second) {
    if (second == '=') return first == '<' || first == '>' || first == '=' || first == '!';
    return first == second && (first == '<' || first == '>' || first == '&' || first == '|');
}

char unescaped(char letter) {
    constexpr std::string_view letters = "bfnrt";
    constexpr std::string_view meanings = "\b\f\n\r\t";
    const size_t found = letters.find(letter);
    return found == std::string_view::npos ? letter : meanings[found];
}

}  // namespace

Lexer::Lexer(std::string_view text) : text_(text) {
    if (text.size() > limits::textBytes) {
        throw Malformed(concat("the PTX is larger than the limit of ", limits::textBytes >> 20, " MiB"));
    }
    advance();
}

void Lexer::expect(std::string_view text) {
    if (!accept(text)) failExpecting(concat('\'', text, '\''));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
    if (!at(kind)) failExpecting(what);
    return take();
}

std::string Lexer::takeString() {
    const std::string_view quoted = expect(Token::Kind::string, "a string");
    const auto isOctal = [&](size_t i) { return quoted[i] >= '0' && quoted[i] <= '7'; };
    std::string bytes;
    for (size_t i = 1; i + 1 < quoted.size();) {
        if (quoted[i] != '\\') {
            bytes += quoted[i++];
        } else if (!isOctal(++i)) {
            bytes += unescaped(quoted[i++]);
        } else {
            int value = 0;
            for (const size_t end = i + 3; i < end && isOctal(i); ++i) value = value * 8 + (quoted[i] - '0');
            bytes += static_cast<char>(value);
        }
    }
    return bytes;
}

std::string_view Lexer::takeBlock() {
    if (!at("{")) failExpecting("'{'");
    for (size_t from = position_;;) {
        const size_t close = text_.find('}', from);
        if (close == std::string_view::npos) fail("this '{' is never closed");
        // Comments in a section spell out names, and those of lambdas have braces.
        const std::string_view before = text_.substr(from, close - from);
        if (before.substr(before.rfind('\n') + 1).find("//") == std::string_view::npos) {
            const std::string_view block = text_.substr(position_, close - position_);
            position_ = close + 1;
            advance();
            return block;
        }
        from = text_.find('\n', close);
    }
}

void Lexer::fail(std::string_view problem) const {
    const auto line = 1 + std::ranges::count(text_.substr(0, start_), '\n');
    throw Malformed(concat("line ", line, " of the PTX: ", problem));
}

void Lexer::failExpecting(std::string_view what) const {
    if (at(Token::Kind::end)) fail(concat("expected ", what, ", but the text ends"));
    std::string shown(token_.text.substr(0, 40));
    std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
    fail(concat("expected ", what, ", but found '", shown, '\''));
}

void Lexer::checkDepth(uint32_t depth) const {
    if (depth > limits::nesting) fail(concat("nested deeper than the limit of ", limits::nesting));
}

void Lexer::advance() {
    skipBlanks();
    start_ = position_;
    const char first = ahead();
    if (position_ == text_.size()) {
        token_.kind = Token::Kind::end;
    } else if (isDigit(first)) {
        token_.kind = Token::Kind::number;
        skipNumber();
    } else if (inWord(first) || (first == '%' && inWord(ahead(1)))) {
        token_.kind = Token::Kind::name;
        ++position_;
        skipWord();
    } else if (first == '.' && inWord(ahead(1))) {
        token_.kind = Token::Kind::dotted;
        skipDotted();
    } else if (first == '"') {
        token_.kind = Token::Kind::string;
        skipString();
    } else {
        token_.kind = Token::Kind::punctuation;
        position_ += isOperatorPair(first, ahead(1)) ? 2 : 1;
    }
    if (position_ - start_ > limits::nameBytes) fail(concat("a word of more than ", limits::nameBytes, " bytes"));
    token_.text = {text_.data() + start_, position_ - start_};
}

void Lexer::skipBlanks() {
    for (;;) {
        const char c = ahead();
        if (c == ' ' || (c >= '\t' && c <= '\r')) {
            ++position_;
        } else if (c == '/' && ahead(1) == '/') {
            position_ = std::min(text_.find('\n', position_), text_.size());
        } else if (c == '/' && ahead(1) == '*') {
            start_ = position_;
            const size_t close = text_.find("*/", position_ + 2);
            if (close == std::string_view::npos) fail("this comment is never closed");
            position_ = close + 2;
        } else {
            return;
        }
    }
}

// A '#' comes from Scope's renaming: the expansion of an instruction names its operands again.
void Lexer::skipWord() {
    while (inWord(ahead()) || ahead() == '#') ++position_;
}

void Lexer::skipDotted() {
    ++position_;
    skipWord();
    while (ahead() == ':' && ahead(1) == ':') {
        position_ += 2;
        skipWord();
    }
}

void Lexer::skipNumber() {
    while (isDigit(ahead())) ++position_;
    if (ahead() == '.') ++position_;
    while (isDigit(ahead())) ++position_;
    if ((ahead() == 'e' || ahead() == 'E') && (ahead(1) == '-' || ahead(1) == '+')) position_ += 2;
    skipWord();
}

void Lexer::skipString() {
    for (++position_; ahead() != '"'; position_ += ahead() == '\\' ? 2 : 1) {
        if (position_ >= text_.size() || ahead() == '\n') fail("this string is never closed");
    }
    ++position_;
}

}  // namespace cudalab::ptx
