#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "ptx/syntax.hpp"

namespace cudalab::ptx {

// The names declared between one pair of braces. Each gets the scope's suffix, so that a flat body can hold them all.
// A label may be used before it is declared, so uses are renamed when the scope closes.
class Scope {
public:
    // Number 0 is the function's own scope, whose names stay as they are.
    explicit Scope(uint32_t number);

    // Both return the unique name, or an empty one if the name is taken. "%r<3>" declares %r0 to %r2.
    std::string declare(const std::string& name, uint32_t vectorWidth = 1);
    std::string declareRange(const std::string& prefix, uint32_t count);

    [[nodiscard]] bool renamesAnything() const;
    void rename(std::string& name) const;
    // A vector register that is used whole becomes its components: v is {v.x, v.y}.
    void rename(Operand& operand) const;

    static std::string component(const std::string& vector, uint32_t index);

private:
    std::string suffix_;
    std::map<std::string, uint32_t, std::less<>> widths_;
    std::map<std::string, uint32_t, std::less<>> ranges_;
    bool hasVectors_ = false;
};

}  // namespace cudalab::ptx
