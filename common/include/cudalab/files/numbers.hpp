// Numbers as people write them, to and from text. No locale has a say.
#pragma once

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>
#include <string_view>

#include "lines.hpp"

namespace cudalab {

// Reads the number that `text` starts with, such as 2, +1.5, -.5 or 1E3, and removes it. False if there is none. One
// that is too large for T becomes infinite.
template <typename T>
bool takeNumber(std::string_view& text, T& value) {
    std::string_view rest = text;
    const bool negative = skipPrefix(rest, "-") || skipPrefix(rest, "\xE2\x88\x92");  // or a typeset minus
    if (!negative) skipPrefix(rest, "+");
    if (rest.empty() || (rest[0] != '.' && (rest[0] < '0' || rest[0] > '9'))) return false;

    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    if (error == std::errc::invalid_argument) return false;
    // from_chars does not say whether it was too large or too small.
    if (error != std::errc())
        value = static_cast<T>(std::strtod(std::string(rest.substr(0, end - rest.data())).c_str(), nullptr));
    if (negative) value = -value;
    text = rest.substr(end - rest.data());
    return true;
}

// Whether all of `word` is one finite number.
template <typename T>
bool parseNumber(std::string_view word, T& value) {
    return takeNumber(word, value) && word.empty() && std::isfinite(value);
}

// Says why parseNumber refused `word`, in a file whose numbers are separated by `separators`.
inline std::string whyNotANumber(std::string_view word, const std::string& separators) {
    if (word.find('\0') != word.npos || word.substr(0, 2) == "\xFF\xFE" || word.substr(0, 2) == "\xFE\xFF") {
        return "this is UTF-16, or not text at all. Save the file as UTF-8";
    }
    constexpr std::size_t mostShown = 40;
    std::string quoted = "\"";
    for (const unsigned char c : word.substr(0, mostShown)) quoted += c >= ' ' && c <= '~' ? static_cast<char>(c) : '?';
    quoted += word.size() > mostShown ? "...\"" : "\"";

    double value = 0;
    std::string_view rest = word;
    const bool startsWell = takeNumber(rest, value);
    if (startsWell && rest.empty()) return quoted + " is too large";
    const std::string advice = ". Write numbers like 1234.5, with " + separators + " between them";
    if (word.find(';') != word.npos) return quoted + " has a semicolon, which often goes with decimal commas" + advice;
    if (word.find(',') != word.npos && word.find_first_of("0123456789") != word.npos) {
        return quoted + " has a comma, which could be a decimal comma, a thousands separator or a list" + advice;
    }
    if (startsWell && isBlank(rest[0])) return quoted + " has a space or a tab in it" + advice;
    if (word.find("\xC2\xA0") != word.npos || word.find("\xE2\x80\xAF") != word.npos) {
        return quoted + " has a no-break space" + advice;
    }
    return quoted + " is not a number" + advice;
}

// Appends the fewest digits that read back as exactly this float. That can take nine, and printf's %g gives six.
inline void appendExact(std::string& text, float value) {
    char digits[32];
    text.append(digits, std::to_chars(digits, digits + sizeof digits, value).ptr - digits);
}

// Appends what printf's %.6f would, but NaN has no sign, which differs between processors.
inline void appendSixDecimals(std::string& text, double value) {
    char digits[320];  // the largest double has 309 before the point
    if (std::isnan(value)) value = std::fabs(value);
    text.append(digits, std::to_chars(digits, digits + sizeof digits, value, std::chars_format::fixed, 6).ptr - digits);
}

}  // namespace cudalab
