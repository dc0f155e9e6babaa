#include "tokens.hpp"

#include <algorithm>
#include <array>
#include <string>

namespace cudalab::trimmer {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }
inline bool isWordCharacter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || isDigit(c) || (c & 0x80);
}

std::string_view firstLine(std::string_view text) { return text.substr(0, text.find('\n')); }

std::size_t lengthOfQuoted(std::string_view rest) {
    std::size_t at = 1;
    while (at < rest.size() && rest[at] != rest[0]) at += rest[at] == '\\' ? 2 : 1;
    return std::min(at + 1, rest.size());
}

bool isRawPrefix(Token token) {
    return token == "R" || token == "LR" || token == "uR" || token == "UR" || token == "u8R";
}

std::size_t lengthOfRawString(std::string_view rest) {
    const std::string closer = ")" + std::string(rest.substr(1, rest.find('(') - 1)) + '"';
    const std::size_t at = rest.find(closer);
    return at == std::string_view::npos ? rest.size() : at + closer.size();
}

std::size_t lengthOfToken(std::string_view rest) {
    if (rest[0] == '"' || rest[0] == '\'') return lengthOfQuoted(firstLine(rest));
    if (isWordCharacter(rest[0])) {
        const bool isNumber = isDigit(rest[0]);
        const auto continues = [&](char c) { return isWordCharacter(c) || (isNumber && (c == '.' || c == '\'')); };
        return std::ranges::find_if_not(rest, continues) - rest.begin();
    }
    constexpr std::array<Token, 7> pairs{"::", "->", "<<", "<=", ">=", "==", "!="};
    const auto opens = [&](Token pair) { return rest[0] == pair[0] && rest.starts_with(pair); };
    return std::ranges::any_of(pairs, opens) ? 2 : 1;
}

// Returns the line, which a raw string can make longer than firstLine.
std::string_view tokenizeLine(const std::string_view text, std::vector<Token>& tokens) {
    std::string_view rest = text;
    Token previous;  // empty after a space
    while (!rest.empty() && rest[0] != '\n') {
        if (rest[0] == ' ' || rest[0] == '\t') {
            rest.remove_prefix(1);
            previous = {};
            continue;
        }
        const bool isRaw = rest[0] == '"' && isRawPrefix(previous);
        const Token token = rest.substr(0, isRaw ? lengthOfRawString(rest) : lengthOfToken(rest));
        tokens.push_back(token);
        const bool endsString = isWord(token) && (previous.ends_with('"') || previous.ends_with('\''));
        const bool hasUnit = isDigit(token[0]) && token.find_first_of("_himns") != Token::npos;
        if (endsString || hasUnit) tokens.push_back(literalSuffix);
        rest.remove_prefix(token.size());
        previous = token;
    }
    return text.substr(0, text.size() - rest.size());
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
    bool inOpening = true;
    bool inLibrary = false;
    while (!text.empty()) {
        std::string_view line = firstLine(text);
        if (line.starts_with("# ")) {
            const std::size_t start = line.find('"') + 1;
            inLibrary = inOpening && isLibrary(line.substr(start, line.rfind('"') - start));
        } else if (line.find_first_not_of(' ') != std::string_view::npos) {
            if (line.starts_with("#define ") || line.starts_with("#undef ")) {
                program.macroLines.push_back(line);
            } else if (!standsAlone(line)) {
                line = tokenizeLine(text, program.tokens);
            }
            inOpening = inOpening && inLibrary;
            if (inOpening) program.openingSize = program.tokens.size();
        }
        text.remove_prefix(std::min(line.size() + 1, text.size()));
    }
    return program;
}

}  // namespace cudalab::trimmer
