#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cudalab::ptx {

struct Token {
    enum class Kind : uint8_t {
        end,
        name,         // ld, %r1, $L__BB0_2
        dotted,       // .reg, .L2::128B
        number,       // 12, 0f3F800000, 1.5e-3
        string,       // with its quotes and escapes
        punctuation,  // one character, or an operator of two
    };
    Kind kind = Kind::end;
    std::string_view text;
};

// Yields the tokens of a text, which must outlive it. Every error is a Malformed that names the line.
class Lexer {
public:
    explicit Lexer(std::string_view text);

    [[nodiscard]] const Token& peek() const { return token_; }
    [[nodiscard]] bool at(Token::Kind kind) const { return token_.kind == kind; }
    [[nodiscard]] bool at(std::string_view text) const { return token_.text == text; }

    std::string_view take() {
        const std::string_view text = token_.text;
        advance();
        return text;
    }
    bool accept(std::string_view text) {
        if (!at(text)) return false;
        advance();
        return true;
    }
    void expect(std::string_view text);
    std::string_view expect(Token::Kind kind, std::string_view what);
    // Takes a string, and gives its bytes without quotes and escapes.
    std::string takeString();
    // Takes the text from "{" to the next "}" as it is: debug sections are most of a -G build.
    std::string_view takeBlock();

    [[noreturn]] void fail(std::string_view problem) const;
    [[noreturn]] void failExpecting(std::string_view what) const;
    // Fails if `depth` is past the limit of nesting.
    void checkDepth(uint32_t depth) const;

private:
    void advance();
    void skipBlanks();
    void skipWord();
    void skipDotted();
    void skipNumber();
    void skipString();
    [[nodiscard]] char ahead(size_t distance = 0) const {
        return position_ + distance < text_.size() ? text_[position_ + distance] : '\0';
    }

    std::string_view text_;
    size_t start_ = 0;     // of the current token
    size_t position_ = 0;  // just past it
    Token token_;
};

}  // namespace cudalab::ptx
