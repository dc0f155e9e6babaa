#include "compiler/names.hpp"

#include <cxxabi.h>

#include <cctype>
#include <cstdlib>
#include <memory>
#include <string_view>

namespace cudalab {
namespace {

std::string demangle(const std::string& symbol) {
    if (!symbol.starts_with("_Z")) return symbol;
    const std::unique_ptr<char, decltype(&std::free)> text(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
    return text ? text.get() : symbol;
}

// The last position of one of `wanted` outside all brackets, seen from the end.
size_t lastOutsideBrackets(std::string_view text, std::string_view wanted) {
    int depth = 0;
    for (size_t position = text.size(); position-- > 0;) {
        const char letter = text[position];
        depth += static_cast<int>(letter == ')' || letter == '>') - static_cast<int>(letter == '(' || letter == '<');
        if (depth == 0 && wanted.find(letter) != std::string_view::npos) return position;
    }
    return std::string_view::npos;
}

bool inIdentifier(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' ||
           static_cast<unsigned char>(letter) > 127;
}

}  // namespace

std::string kernelName(const std::string& symbol) {
    std::string name = demangle(symbol);
    name = name.substr(0, lastOutsideBrackets(name, "("));
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    for (size_t at = 0; (at = name.find(anonymous)) != std::string::npos;) name.erase(at, anonymous.size());
    return name.substr(lastOutsideBrackets(name, " ") + 1);
}

std::string variableName(const std::string& symbol) {
    const std::string name = demangle(symbol.substr(0, symbol.find("_$_")));
    return name.substr(lastOutsideBrackets(name, ":") + 1);
}

std::vector<std::string> parameterNames(const std::string& source, uint32_t line, const std::string& kernel,
                                        size_t count) {
    std::string name = kernel.substr(0, kernel.find('<'));
    name = name.substr(name.rfind(':') + 1);
    size_t at = 0;
    for (uint32_t skipped = 1; skipped < line && at < source.size(); ++skipped)
        at = std::min(source.find('\n', at), source.size()) + 1;
    for (; (at = source.find(name, at)) != std::string::npos && !name.empty(); at += name.size()) {
        const size_t after = source.find_first_not_of(" \t\r\n", at + name.size());
        if (after != std::string::npos && source[after] == '(' && (at == 0 || !inIdentifier(source[at - 1]))) break;
    }
    std::vector<std::string> names(1);
    int depth = 0;
    bool inDefault = false;
    for (at = source.find('(', at); at < source.size(); ++at) {
        const char letter = source[at];
        if (source.compare(at, 2, "//") == 0)
            at = std::min(source.find('\n', at), source.size());
        else if (source.compare(at, 2, "/*") == 0)
            at = std::min(source.find("*/", at), source.size()) + 1;
        else if (letter == '(' || letter == '<' || letter == '[')
            ++depth;
        else if ((letter == ')' || letter == '>' || letter == ']') && --depth == 0)
            break;
        else if (depth != 1)
            continue;
        else if (letter == ',')
            names.emplace_back(), inDefault = false;
        else if (letter == '=')
            inDefault = true;
        else if (inIdentifier(letter) && !inDefault)
            names.back() = (inIdentifier(source[at - 1]) ? names.back() : "") + letter;
    }
    if (names.size() != count) names.clear();
    return names;
}

}  // namespace cudalab
