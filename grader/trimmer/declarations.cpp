#include "declarations.hpp"

#include <algorithm>
#include <utility>

namespace cudalab::trimmer {
namespace {

bool isOneOf(Token token, const auto&... choices) { return ((token == Token(choices, sizeof choices - 1)) || ...); }

// Words whose parentheses hold no parameters.
bool isSpecifier(Token token) {
    return isOneOf(token, "__attribute__", "__attribute", "alignas", "decltype", "noexcept", "throw", "__asm__",
                   "__asm", "asm");
}

// Reads the declaration that some tokens start with. Only its outermost level is looked at.
class Reader {
public:
    explicit Reader(std::span<const Token> tokens) : tokens_(tokens) {}

    Declaration read() {
        if (const std::size_t size = sizeOfScopeBrace()) return {tokens_.first(size), {}};
        bool ended = false;
        while (!ended && !peek().empty() && peek() != "}") ended = step();
        const auto tokens = tokens_.first(at_);
        // A pragma stays, and so must what it applies to. The others need no caller to have an effect.
        const auto pins = [](Token token) {
            return isOneOf(token, "#", "constructor", "destructor", "used", "__used__");
        };
        if (!ended || mustStay_ || std::ranges::any_of(tokens, pins)) names_.clear();
        return {tokens, std::move(names_)};
    }

private:
    Token peek(std::size_t ahead = 0) const { return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead] : Token{}; }

    // Of `namespace a {`, `extern "C" {` or `}`, and likewise `namespace a = b;`. Otherwise 0.
    std::size_t sizeOfScopeBrace() const {
        if (peek() == "}") return 1;
        if (peek() == "extern" && peek(1).starts_with('"') && peek(2) == "{") return 3;
        if (peek() != "namespace" && peek(1) != "namespace") return 0;
        const auto last = std::ranges::find_if(tokens_, [](Token token) { return token == "{" || token == ";"; });
        return std::min<std::size_t>(last - tokens_.begin() + 1, tokens_.size());
    }

    void skipBrackets() {
        int depth = 0;
        do {
            const char c = tokens_[at_++][0];
            depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        } while (depth > 0 && at_ < tokens_.size());
        mustStay_ |= depth > 0;
    }

    // Returns true at the declaration's end.
    bool step() {
        const Token token = peek();
        if (token == ";") return onSemicolon();
        if (token == "{") return onBrace();
        if (isSpecifier(token) && peek(1) == "(") {
            ++at_;
            skipBrackets();
        } else if (token == "(" && isOutermost()) {
            onParameters();
        } else if (token == "(" || token == "[") {
            skipBrackets();
        } else {
            ++at_;
            if (inTail_) return false;
            if (token == "<" || token == ">") {
                angles_ += token == "<" ? 1 : -1;
            } else if (angles_ == 0) {
                onToken(token);
            }
        }
        return false;
    }

    bool isOutermost() const { return angles_ == 0 && !inTail_; }

    void onToken(Token token) {
        if (token == "operator") {
            onOperator();
        } else if (isWord(token)) {
            onWord(token);
        } else if (token == "::") {
            qualifiers_.push_back(std::exchange(word_, {}));
        } else if (isFunction_ && (token == "->" || token == "=")) {
            inTail_ = true;
        } else if (token == "=") {
            mustStay_ |= !isUsing_ && !isTemplate_;  // a variable, whose initialiser may do anything
            takeName();
            inTail_ = true;
        } else if (token == ":") {
            if (!isFunction_) takeClassName();
            inTail_ = true;  // of base classes, or of a constructor's initialisers
        } else if (token == ",") {
            mustStay_ = true;
        }
    }

    void onWord(Token word) {
        if (word == "final") return;
        if (isFunction_) {  // after `typeof(x)` or the like, this may be the real name
            mustStay_ |= !isOneOf(word, "const", "volatile", "noexcept");
            return;
        }
        if (!word_.empty()) {  // a new name starts here
            followsClassKey_ = isOneOf(word_, "struct", "class", "union");
            qualifiers_.clear();
        }
        word_ = word;
        isTemplate_ |= word == "template";
        isTypedef_ |= word == "typedef";
        isUsing_ |= word == "using";
        isInline_ |= isOneOf(word, "inline", "__inline", "__inline__", "static", "constexpr");
        mustStay_ |= word == "enum";
    }

    // An expression calls an operator without naming it, but a member's class must have been named.
    void onOperator() {
        if (peek() == "\"\"") {
            names_.push_back(literalSuffix);
        } else if (word_.empty() && !qualifiers_.empty() && !isUsing_) {
            takeName();
        } else {
            mustStay_ = true;
        }
        isFunction_ = inTail_ = true;
    }

    void onParameters() {
        mustStay_ |= isFunction_;
        takeName();
        isFunction_ = true;
        const bool holdsDeclaration = isWord(peek(1)) || isOneOf(peek(1), ")", "::", ".", "[");
        skipBrackets();
        // Otherwise it is `T x(1)`, `T (*x)` or `T (x)[2]`.
        mustStay_ |= !holdsDeclaration || (peek() == "[" && peek(1) != "[");
    }

    bool onBrace() {
        if (!isFunction_ && isOutermost()) takeClassName();
        skipBrackets();
        if (angles_ != 0) return false;
        if (!isFunction_) {
            // After a class's body comes its typedef, or else a variable.
            mustStay_ |= peek() != ";" && !(isTypedef_ && !inTail_);
            word_ = {};
            return false;
        }
        if (isOneOf(peek(), ",", "{", ".", "catch")) return false;
        mustStay_ |= !isInline_ && !isTemplate_;  // the linker may want it
        return true;
    }

    bool onSemicolon() {
        ++at_;
        mustStay_ |= angles_ != 0;
        if (isFunction_ || inTail_ || word_.empty()) return true;
        if (isUsing_ || isTypedef_) {
            names_.push_back(word_);
        } else if (followsClassKey_ || isTemplate_) {
            takeName();
        } else {
            mustStay_ = true;
        }
        return true;
    }

    void takeClassName() {
        if (isOneOf(word_, "struct", "class", "union")) return;  // it has none
        mustStay_ |= !followsClassKey_;
        takeName();
    }

    // What is defined outside its class or namespace matters whenever that does.
    void takeName() {
        if (qualifiers_.empty()) qualifiers_.push_back(word_);
        mustStay_ |= !std::ranges::all_of(qualifiers_, isWord);
        names_.insert(names_.end(), qualifiers_.begin(), qualifiers_.end());
        qualifiers_.clear();
    }

    std::span<const Token> tokens_;
    std::size_t at_ = 0;
    std::vector<Token> names_;
    Token word_;                     // the last one outside all brackets
    std::vector<Token> qualifiers_;  // of that word
    int angles_ = 0;
    bool inTail_ = false;  // no name can follow, and < may be an operator
    bool followsClassKey_ = false;
    bool isFunction_ = false;
    bool isInline_ = false;
    bool isTemplate_ = false;
    bool isTypedef_ = false;
    bool isUsing_ = false;
    bool mustStay_ = false;
};

}  // namespace

std::vector<Declaration> splitIntoDeclarations(std::span<const Token> tokens) {
    std::vector<Declaration> declarations;
    while (!tokens.empty()) {
        declarations.push_back(Reader(tokens).read());
        tokens = tokens.subspan(declarations.back().tokens.size());
    }
    return declarations;
}

}  // namespace cudalab::trimmer
