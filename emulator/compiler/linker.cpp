#include "compiler/linker.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/addresses.hpp"
#include "compiler/names.hpp"
#include "ptx/parser.hpp"

namespace cudalab {
namespace {

bool isDefinition(const Linker::Symbol& symbol) {
    return symbol.function != nullptr ? symbol.function->defined
                                      : !symbol.variable->external || symbol.variable->space == ptx::Space::shared;
}

// Literals are numbered afresh in each build, so equal names mean nothing.
bool isLiteral(const std::string& name) {
    return name.starts_with('$') || name.starts_with("__unnamed") || name.starts_with("__const");
}

// Derived from the name, so that the builds and units of one program agree on it.
uint64_t functionPointer(const std::string& name) {
    return address::tagged(address::Tag::function, std::hash<std::string>{}(name) >> 8 << 4);
}

}  // namespace

Linker::Linker(const std::vector<std::string>& texts, const Allocate& allocate, const Linker* original) {
    for (const std::string& text : texts) {
        Unit& unit = units_.emplace_back(Unit{.syntax = ptx::parse(text)});
        for (const ptx::Variable& variable : unit.syntax.variables) define(unit, variable, allocate, original);
        for (const ptx::Function& function : unit.syntax.functions) {
            unit.symbols[function.name] = {
                .unit = &unit, .function = &function, .address = functionPointer(function.name)};
            for (const ptx::Variable& variable : function.variables)
                if (variable.space == ptx::Space::global || variable.space == ptx::Space::constant)
                    define(unit, variable, allocate, original);
        }
    }
    initialiseVariables();
    findPointedTo();
}

void Linker::define(Unit& unit, const ptx::Variable& variable, const Allocate& allocate, const Linker* original) {
    Symbol& symbol = unit.symbols[variable.name];
    if (symbol.unit != nullptr && isDefinition(symbol)) return;
    symbol = {.unit = &unit, .variable = &variable};
    if (variable.external || (variable.space != ptx::Space::global && variable.space != ptx::Space::constant)) return;
    const Symbol* shared = original != nullptr && !isLiteral(variable.name) ? original->find(variable.name) : nullptr;
    if (shared != nullptr && shared->allocation != nullptr && shared->allocation->size == variable.bytes) {
        symbol.allocation = shared->allocation;
    } else {
        symbol.allocation = allocate(variable);
        if (symbol.allocation == nullptr)
            throw Malformed(concat("the variable ", variableName(variable.name), " does not fit in device memory"));
        symbol.allocation->name = variableName(variable.name);
        owned_.push_back(&symbol);
    }
    symbol.address = symbol.allocation->address;
}

const Linker::Symbol* Linker::find(const std::string& name, const Unit* from) const {
    const Symbol* declared = nullptr;
    const auto defines = [&](const Unit& unit) {
        const auto entry = unit.symbols.find(name);
        if (entry != unit.symbols.end()) declared = &entry->second;
        return entry != unit.symbols.end() && isDefinition(*declared);
    };
    if (from == nullptr || !defines(*from)) (void)std::ranges::any_of(units_, defines);
    return declared;
}

void Linker::initialiseVariables() {
    for (const Symbol* symbol : owned_) initialise(*symbol);
}

void Linker::initialise(const Symbol& symbol) const {
    Allocation& allocation = *symbol.allocation;
    if (allocation.size == 0 || allocation.freed) return;
    const ptx::Variable& variable = *symbol.variable;
    std::memset(allocation.data(), 0, allocation.size);
    std::copy_n(variable.initial.begin(), std::min<uint64_t>(variable.initial.size(), allocation.size),
                reinterpret_cast<uint8_t*>(allocation.data()));
    for (const ptx::Relocation& relocation : variable.relocations) {
        const Symbol* target = find(relocation.symbol, symbol.unit);
        if (target == nullptr || relocation.bytes > 8 || relocation.shift > 63 ||
            !allocation.contains(allocation.address + relocation.offset, relocation.bytes))
            throw Malformed(concat("bad initialiser of ", variable.name));
        const uint64_t value = (target->address + relocation.addend) >> relocation.shift;
        std::memcpy(allocation.data() + relocation.offset, &value, relocation.bytes);
    }
    allocation.defined.define(0, allocation.size);
}

void Linker::findPointedTo() {
    std::set<const Symbol*> seen;
    for (const Unit& unit : units_) {
        const auto note = [&](const std::string& name) {
            const Symbol* symbol = name.starts_with('%') ? nullptr : find(name, &unit);
            if (symbol == nullptr || symbol->function == nullptr) return;
            if (symbol->function->defined && !symbol->function->kernel && seen.insert(symbol).second)
                pointedTo_.push_back(symbol);
        };
        for (const ptx::Variable& variable : unit.syntax.variables)
            for (const ptx::Relocation& relocation : variable.relocations) note(relocation.symbol);
        for (const ptx::Function& function : unit.syntax.functions)
            for (const ptx::Statement& statement : function.body)
                if (statement.mnemonic == "mov" && statement.operands.size() == 2) note(statement.operands[1].name);
    }
}

}  // namespace cudalab
