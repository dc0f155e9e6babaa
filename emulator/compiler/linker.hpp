// The symbols of a set of PTX units, with their variables in device memory.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "memory/address_space.hpp"
#include "ptx/syntax.hpp"

namespace cudalab {

class Linker {
public:
    struct Unit;
    struct Symbol {
        const Unit* unit = nullptr;
        const ptx::Function* function = nullptr;
        const ptx::Variable* variable = nullptr;
        Allocation* allocation = nullptr;  // of a global or constant variable
        uint64_t address = 0;              // of that, or of a function
    };
    struct Unit {
        ptx::Module syntax;
        std::unordered_map<std::string, Symbol> symbols;
    };
    using Allocate = std::function<Allocation*(const ptx::Variable&)>;

    // A debug twin names its `original`, whose variables and function pointers it shares.
    Linker(const std::vector<std::string>& texts, const Allocate& allocate, const Linker* original = nullptr);

    // A unit's own definition comes first. Null if no unit has the name.
    [[nodiscard]] const Symbol* find(const std::string& name, const Unit* from = nullptr) const;
    // The functions that a function pointer may stand for.
    [[nodiscard]] const std::vector<const Symbol*>& pointedTo() const { return pointedTo_; }
    void initialiseVariables();

private:
    void define(Unit& unit, const ptx::Variable& variable, const Allocate& allocate, const Linker* original);
    void initialise(const Symbol& symbol) const;
    void findPointedTo();

    std::deque<Unit> units_;
    std::vector<const Symbol*> owned_;
    std::vector<const Symbol*> pointedTo_;
};

}  // namespace cudalab
