#pragma once

#include <span>
#include <stdexcept>
#include <string_view>

#include "base/error.hpp"
#include "ptx/fatbin.hpp"
#include "ptx/parser.hpp"

namespace cudalab::ptx {

// What the compiler relies on, whatever the input was.
inline void checkPromises(const Module& module) {
    const auto require = [](bool holds, const char* promise) {
        if (!holds) throw std::logic_error(promise);
    };
    for (const Variable& variable : module.variables) {
        require(variable.initial.size() <= variable.bytes, "an initialiser fits its variable");
        for (const Relocation& relocation : variable.relocations) {
            require(relocation.offset + relocation.bytes <= variable.initial.size(), "a relocation is in bounds");
            require(relocation.bytes <= 8 && relocation.shift < 64, "a relocation is part of an address");
        }
    }
    for (const Function& function : module.functions) {
        int32_t lines = 0;
        for (const SourceLine& line : function.lines) require(line.inlinedAt < lines++, "a call site comes earlier");
        for (const Statement& statement : function.body) require(statement.line < lines, "a statement's line exists");
    }
}

// Reads a fat binary or PTX text. Returns whether it was accepted, and throws only if a promise is broken.
inline bool readAnything(std::string_view input) {
    try {
        if (!input.starts_with("\x50\xED")) {
            checkPromises(parse(input));
            return true;
        }
        for (const std::string& unit : ptxUnits(std::as_bytes(std::span(input)))) checkPromises(parse(unit));
        return true;
    } catch (const Malformed&) {
        return false;
    } catch (const Unsupported&) {
        return false;
    }
}

}  // namespace cudalab::ptx
