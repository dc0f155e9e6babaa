#include "ptx/body.hpp"

#include <array>
#include <map>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ptx/constant.hpp"
#include "ptx/instruction.hpp"
#include "ptx/scope.hpp"

namespace cudalab::ptx {
namespace {

class BodyParser {
public:
    BodyParser(Lexer& lexer, DeclarationParser& declarations, Function& function)
        : lexer_(lexer), declarations_(declarations), function_(function) {}

    void block(uint32_t depth) {
        lexer_.checkDepth(depth);
        Scope scope(scopes_++);
        const size_t firstStatement = function_.body.size();
        const size_t firstTable = tables_.size();
        while (!lexer_.at("}") && !lexer_.at(Token::Kind::end)) item(scope, depth);
        if (!scope.renamesAnything()) return;
        for (Statement& statement : std::span(function_.body).subspan(firstStatement)) {
            for (Operand& operand : statement.operands) scope.rename(operand);
            if (statement.guard) scope.rename(statement.guard->name);
        }
        for (std::vector<std::string>* table : std::span(tables_).subspan(firstTable)) {
            for (std::string& target : *table) scope.rename(target);
        }
    }

private:
    using Position = std::array<uint32_t, 3>;  // file, line, column

    void item(Scope& scope, uint32_t depth) {
        if (lexer_.at(Token::Kind::name)) {
            const std::string_view name = lexer_.take();
            if (lexer_.accept(":")) {
                labelled(checked(scope.declare(std::string(name))));
            } else {
                instruction(name);
            }
        } else if (lexer_.accept(".loc")) {
            location();
        } else if (lexer_.accept("@")) {
            Operand guard{.negated = lexer_.accept("!")};
            guard.name = lexer_.expect(Token::Kind::name, "a predicate");
            instruction(lexer_.expect(Token::Kind::name, "an instruction")).guard = std::move(guard);
        } else if (lexer_.accept("{")) {
            block(depth + 1);
            lexer_.expect("}");
        } else if (lexer_.accept(".pragma")) {
            skipPragma(lexer_);
        } else if (const bool external = lexer_.accept(".extern"); declarations_.atDeclaration()) {
            for (Variable& variable : declarations_.declaration(external)) declare(scope, std::move(variable));
        } else if (!lexer_.accept(";")) {
            lexer_.failExpecting("an instruction");
        }
    }

    Statement& instruction(std::string_view mnemonic) {
        Statement& statement = function_.body.emplace_back(parseInstruction(lexer_, mnemonic));
        statement.line = line_;
        return statement;
    }

    void labelled(std::string label) {
        if (lexer_.accept(".branchtargets")) {
            std::vector<std::string>& table = *tables_.emplace_back(&function_.branchTargets[label]);
            do {
                table.emplace_back(lexer_.expect(Token::Kind::name, "a label"));
            } while (lexer_.accept(","));
            lexer_.expect(";");
        } else if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) {
            // An indirect call is checked against the function that it reaches, so these add nothing.
            while (!lexer_.at(";") && !lexer_.at(Token::Kind::end)) lexer_.take();
            lexer_.expect(";");
        } else {
            function_.body.push_back({.label = std::move(label), .line = line_});
        }
    }

    void declare(Scope& scope, Variable variable) {
        const bool isRegister = variable.space == Space::reg;
        const auto width = static_cast<uint32_t>(isRegister ? variable.bytes / bytesOf(variable.type) : 1);
        registers_ += uint64_t{variable.registers} + width;
        if (registers_ > limits::registers) lexer_.fail(concat("more than ", limits::registers, " registers"));
        if (variable.registers > 0 && width > 1) throw Unsupported("a range of vector registers");
        variable.name = checked(variable.registers > 0 ? scope.declareRange(variable.name, variable.registers)
                                                       : scope.declare(variable.name, width));
        if (width == 1) {
            function_.variables.push_back(std::move(variable));
            return;
        }
        variable.bytes = variable.alignment = bytesOf(variable.type);
        for (uint32_t i = 0; i < width; ++i) {
            function_.variables.emplace_back(variable).name = Scope::component(variable.name, i);
        }
    }

    [[nodiscard]] std::string checked(std::string uniqueName) const {
        if (uniqueName.empty()) lexer_.fail("a name is declared twice in one scope");
        return uniqueName;
    }

    // .loc 2 10 3, function_name $L__info_string0, inlined_at 1 5 3
    void location() {
        const Position own = position();
        int32_t caller = -1;
        while (lexer_.accept(",")) {
            if (lexer_.accept("function_name")) {
                lexer_.take();
                parseOffset(lexer_);
                continue;
            }
            lexer_.expect("inlined_at");
            const Position site = position();
            const auto found = latest_.find(site);
            caller = found != latest_.end() ? found->second : addLine(site, -1);
        }
        const int32_t entry = addLine(own, caller);
        if (own[1] != 0) line_ = entry;  // line 0 is code that the compiler made up: it stays with the line before
    }

    Position position() {
        Position numbers{};
        for (uint32_t& number : numbers) number = static_cast<uint32_t>(parseCount(lexer_, UINT32_MAX, "a position"));
        return numbers;
    }

    int32_t addLine(const Position& where, int32_t caller) {
        function_.lines.push_back({.file = where[0], .line = where[1], .inlinedAt = caller});
        return latest_[where] = static_cast<int32_t>(function_.lines.size() - 1);
    }

    Lexer& lexer_;
    DeclarationParser& declarations_;
    Function& function_;
    std::map<Position, int32_t> latest_;
    std::vector<std::vector<std::string>*> tables_;  // of branch targets, in order of declaration
    int32_t line_ = -1;
    uint32_t scopes_ = 0;
    uint64_t registers_ = 0;
};

}  // namespace

void parseStatements(Lexer& lexer, DeclarationParser& declarations, Function& function) {
    BodyParser(lexer, declarations, function).block(0);
}

void skipPragma(Lexer& lexer) {
    do {
        lexer.expect(Token::Kind::string, "a string");
    } while (lexer.accept(","));
    lexer.expect(";");
}

}  // namespace cudalab::ptx
