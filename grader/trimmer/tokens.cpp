#include "tokens.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace cudalab::trimmer {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isWordCharacter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || isDigit(c) || (c & 0x80);
}

std::size_t lengthOfQuoted(std::string_view rest) {
    std::size_t at = 1;
    while (at < rest.size() && rest[at] != rest[0]) at += rest[at] == '\\' ? 2 : 1;
    return std::min(at + 1, rest.size());
}

std::size_t lengthOfRawString(std::string_view rest) {
    const std::string closer = ")" + std::string(rest.substr(1, rest.find('(') - 1)) + '"';
    const std::size_t at = rest.find(closer);
    if (at == std::string_view::npos) throw std::runtime_error("a raw string spans lines");
    return at + closer.size();
}

std::size_t lengthOfToken(std::string_view rest) {
    if (rest[0] == '"' || rest[0] == '\'') return lengthOfQuoted(rest);
    if (isWordCharacter(rest[0])) {
        const bool isNumber = isDigit(rest[0]);
        const auto continues = [&](char c) { return isWordCharacter(c) || (isNumber && (c == '.' || c == '\'')); };
        return std::ranges::find_if_not(rest, continues) - rest.begin();
    }
    for (const Token pair : {"::", "->", "<<", "<=", ">=", "==", "!="}) {
        if (rest.starts_with(pair)) return 2;
    }
    return 1;
}

void tokenizeLine(std::string_view rest, std::vector<Token>& tokens) {
    Token previous;  // empty after a space
    while (!rest.empty()) {
        if (rest[0] == ' ' || rest[0] == '\t') {
            rest.remove_prefix(1);
            previous = {};
            continue;
        }
        const bool isRaw = rest[0] == '"' && previous.ends_with('R') && previous.size() <= 3;
        const Token token = rest.substr(0, isRaw ? lengthOfRawString(rest) : lengthOfToken(rest));
        tokens.push_back(token);
        const bool endsString = isWord(token) && (previous.ends_with('"') || previous.ends_with('\''));
        const bool hasUnit = isDigit(token[0]) && token.find_first_of("_himns") != Token::npos;
        if (endsString || hasUnit) tokens.push_back(literalSuffix);
        rest.remove_prefix(token.size());
        previous = token;
    }
}

// Other pragmas may belong to the statement or the declaration that follows them.
bool standsAlone(std::string_view pragma) {
    return pragma.starts_with("#pragma GCC diagnostic") || pragma.starts_with("#pragma GCC visibility") ||
           pragma.starts_with("#pragma nv_diag");
}

}  // namespace

bool isWord(Token token) { return !token.empty() && isWordCharacter(token[0]) && !isDigit(token[0]); }

Program tokenize(std::string_view text, const std::function<bool(std::string_view)>& isLibrary) {
    Program program;
    program.tokens.reserve(text.size() / 4);
    std::vector<Token> ignored;
    bool inOpening = true;
    bool inLibrary = false;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        if (line.find_first_not_of(' ') == std::string_view::npos) continue;
        if (line.starts_with("# ")) {
            const std::size_t start = line.find('"') + 1;
            inLibrary = inOpening && isLibrary(line.substr(start, line.rfind('"') - start));
            continue;
        }
        inOpening = inOpening && inLibrary;
        if (line.starts_with("#define ") || line.starts_with("#undef ")) {
            program.macroLines.push_back(line);
            if (!inOpening) tokenizeLine(line, ignored);  // only to refuse a long raw string
        } else if (!standsAlone(line)) {
            tokenizeLine(line, program.tokens);
        }
        if (inOpening) program.openingSize = program.tokens.size();
    }
    return program;
}

}  // namespace cudalab::trimmer
