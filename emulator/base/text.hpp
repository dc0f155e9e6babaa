#pragma once

#include <cstdint>
#include <sstream>
#include <string>
#include <string_view>

namespace cudalab {

template <class... Parts>
std::string concat(const Parts&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

// "1 byte", "2 bytes".
inline std::string counted(uint64_t count, std::string_view noun) {
    return concat(count, ' ', noun, count == 1 ? "" : "s");
}

}  // namespace cudalab
