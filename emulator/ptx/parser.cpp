#include "ptx/parser.hpp"

#include <unordered_map>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ptx/body.hpp"
#include "ptx/constant.hpp"
#include "ptx/debug_info.hpp"
#include "ptx/declaration.hpp"

namespace cudalab::ptx {
namespace {

bool isDefinition(const Function& function) { return function.defined; }
bool isDefinition(const Variable& variable) { return !variable.external; }

class ModuleParser {
public:
    explicit ModuleParser(std::string_view text) : lexer_(text), declarations_(lexer_) {}

    Module module() && {
        while (!lexer_.at(Token::Kind::end)) directive();
        addDebugInfo(module_, sections_[".debug_abbrev"], sections_[".debug_info"]);
        return std::move(module_);
    }

private:
    using Positions = std::unordered_map<std::string, size_t>;

    void directive() {
        if (lexer_.accept(".version")) {
            lexer_.expect(Token::Kind::number, "a version");
        } else if (lexer_.accept(".target")) {
            do {
                lexer_.expect(Token::Kind::name, "a target");
            } while (lexer_.accept(","));
        } else if (lexer_.accept(".address_size")) {
            lexer_.expect("64");
        } else if (lexer_.accept(".file")) {
            const auto number = static_cast<uint32_t>(parseCount(lexer_, UINT32_MAX, "a file's number"));
            module_.files[number] = lexer_.takeString();
            while (lexer_.accept(",")) lexer_.expect(Token::Kind::number, "a file's time or size");
        } else if (lexer_.accept(".section")) {
            const std::string_view name = lexer_.expect(Token::Kind::dotted, "a section's name");
            sections_[name] = lexer_.takeBlock();
        } else if (lexer_.accept(".pragma")) {
            skipPragma(lexer_);
        } else if (lexer_.accept(".alias")) {
            throw Unsupported("the .alias directive");
        } else if (!lexer_.accept(";")) {
            symbol();
        }
    }

    void symbol() {
        const bool external = lexer_.accept(".extern");
        const bool visible = lexer_.accept(".visible") || lexer_.accept(".weak") || lexer_.accept(".common");
        if (lexer_.at(".entry") || lexer_.at(".func")) {
            add(module_.functions, functions_, function(visible));
        } else if (declarations_.atDeclaration() && !lexer_.at(".reg") && !lexer_.at(".param")) {
            for (Variable& variable : declarations_.declaration(external)) {
                add(module_.variables, variables_, std::move(variable));
            }
        } else {
            lexer_.failExpecting("a function or a variable");
        }
    }

    Function function(bool visible) {
        Function function{.kernel = lexer_.take() == ".entry", .visible = visible};
        if (!function.kernel && lexer_.at("(")) function.results = declarations_.parameters();
        function.name = lexer_.expect(Token::Kind::name, "a function's name");
        if (lexer_.at("(")) function.parameters = declarations_.parameters();
        while (tuning(function)) {
        }
        function.defined = lexer_.accept("{");
        if (function.defined) parseStatements(lexer_, declarations_, function);
        lexer_.expect(function.defined ? "}" : ";");
        return function;
    }

    // Reads one of the directives between a function's parameters and its body, if there is one.
    bool tuning(Function& function) {
        if (lexer_.accept(".maxntid") || lexer_.accept(".reqntid")) {
            uint64_t threads = 1;
            do {
                threads *= parseCount(lexer_, limits::threads, "a count of threads");
                if (threads > limits::threads) lexer_.fail(concat("bounds of more than ", limits::threads, " threads"));
            } while (lexer_.accept(","));
            function.maxThreads = static_cast<uint32_t>(threads);
            return true;
        }
        if (lexer_.accept(".pragma")) {
            skipPragma(lexer_);
            return true;
        }
        for (const char* advice :
             {".minnctapersm", ".maxnctapersm", ".maxnreg", ".abi_preserve", ".abi_preserve_control"}) {
            if (!lexer_.accept(advice)) continue;
            parseCount(lexer_, UINT32_MAX, "a count");
            return true;
        }
        return lexer_.accept(".noreturn");
    }

    template <class Symbol>
    void add(std::vector<Symbol>& list, Positions& positions, Symbol symbol) {
        const auto [position, isNew] = positions.emplace(symbol.name, list.size());
        if (isNew) {
            list.push_back(std::move(symbol));
        } else if (isDefinition(symbol)) {
            if (isDefinition(list[position->second])) lexer_.fail(symbol.name.substr(0, 80) + " is defined twice");
            list[position->second] = std::move(symbol);
        }
    }

    Lexer lexer_;
    DeclarationParser declarations_;
    Module module_;
    std::map<std::string_view, std::string_view> sections_;
    Positions functions_;
    Positions variables_;
};

}  // namespace

Module parse(std::string_view text) { return ModuleParser(text).module(); }

Function parseBody(std::string_view text) {
    Lexer lexer(text);
    DeclarationParser declarations(lexer);
    Function function{.defined = true};
    parseStatements(lexer, declarations, function);
    if (!lexer.at(Token::Kind::end)) lexer.failExpecting("an instruction");
    return function;
}

}  // namespace cudalab::ptx
