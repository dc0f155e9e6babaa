// Blanks the library declarations that a preprocessed program cannot reach. Parsing them is most of a small build.
//
// usage: cudalab-trim PROGRAM LIBRARY_FOLDER/... [--later HEADER...]
//
// PROGRAM comes from `g++ -E -dD`, and is rewritten in place with every line where it was. A HEADER is one that a later
// stage of the compiler will add, so what it names must stay.
#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <unordered_map>

#include "declarations.hpp"

namespace cudalab::trimmer {
namespace {

// What C++17 looks up by itself, for range loops, structured bindings, braced lists and typeid. Then what cudafe++
// writes for a launch, and for the host's copy of a device function.
constexpr Token impliedNames[] = {"begin",         "end",
                                  "get",           "tuple_size",
                                  "tuple_element", "initializer_list",
                                  "type_info",     "__cudaPushCallConfiguration",
                                  "exit",          "free"};

std::string readFile(const std::filesystem::path& path) {
    std::string text(std::filesystem::file_size(path), '\0');
    std::ifstream file(path, std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.read(text.data(), std::ssize(text));
    return text;
}

// Leaves names only on those declarations that no chain of words leads to, from `roots` or from one without names.
void markReachable(std::vector<Declaration>& declarations, std::vector<std::span<const Token>> roots) {
    std::unordered_map<Token, std::vector<Declaration*>> waiting;
    for (Declaration& declaration : declarations) {
        if (declaration.names.empty()) roots.push_back(declaration.tokens);
        for (const Token name : declaration.names) waiting[name].push_back(&declaration);
    }
    while (!roots.empty()) {
        const std::span<const Token> tokens = roots.back();
        roots.pop_back();
        for (const Token token : tokens) {
            if (!isWord(token) && token != literalSuffix) continue;
            const auto reached = waiting.extract(token);
            if (!reached) continue;
            for (Declaration* declaration : reached.mapped()) {
                if (!declaration->names.empty()) roots.push_back(declaration->tokens);
                declaration->names.clear();
            }
        }
    }
}

// Lines keep their numbers, and what stays keeps its column.
std::string without(std::span<const std::string_view> parts, const std::string& text) {
    std::string result;
    std::size_t done = 0;
    for (const std::string_view part : parts) {
        const std::size_t start = part.data() - text.data();
        result.append(text, done, start - done);
        done = start + part.size();
        result.append(std::ranges::count(part, '\n'), '\n').append(part.size(), ' ');
        if (text[done] == '\n') result.erase(result.find_last_not_of(' ') + 1);
    }
    return result.append(text, done);
}

void trim(const std::string& path, std::span<const std::string> libraries, std::span<const std::string> laterHeaders) {
    std::unordered_map<std::string_view, bool> folders;
    const auto isLibrary = [&](std::string_view file) {
        if (file == "<built-in>" || file == "<command-line>") return true;
        const auto [known, isNew] = folders.try_emplace(file.substr(0, file.rfind('/') + 1));
        if (isNew) {
            std::error_code unreadable;
            const std::string real = std::filesystem::canonical(known->first, unreadable) / "";
            known->second = std::ranges::any_of(libraries, [&](const auto& top) { return real.starts_with(top); });
        }
        return known->second;
    };
    const std::string text = readFile(path);
    const Program program = tokenize(text, isLibrary);
    const std::span<const Token> tokens = program.tokens;

    std::string later;
    for (const std::string& header : laterHeaders) later += readFile(header);
    std::ranges::replace(later, '#', ' ');  // the words of their macros count too
    const Program laterProgram = tokenize(later, isLibrary);

    std::vector<Declaration> declarations = splitIntoDeclarations(tokens.first(program.openingSize));
    markReachable(declarations, {tokens.subspan(program.openingSize), laterProgram.tokens, impliedNames});

    std::vector<std::string_view> unreachable;
    for (const Declaration& declaration : declarations) {
        if (declaration.names.empty()) continue;
        std::ranges::remove_copy(declaration.tokens, std::back_inserter(unreachable), literalSuffix);
    }
    std::vector<std::string_view> blanks;
    const auto start = [](std::string_view part) { return part.data(); };
    std::ranges::merge(unreachable, program.macroLines, std::back_inserter(blanks), {}, start, start);
    std::ofstream file(path, std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file << without(blanks, text) << std::flush;
}

}  // namespace
}  // namespace cudalab::trimmer

int main(int argc, char** argv) {
    try {
        if (argc < 2) throw std::runtime_error("usage: cudalab-trim PROGRAM LIBRARY_FOLDER/... [--later HEADER...]");
        const std::vector<std::string> words(argv + 2, argv + argc);
        const auto divider = std::ranges::find(words, "--later");
        cudalab::trimmer::trim(argv[1], {words.begin(), divider}, {divider + (divider != words.end()), words.end()});
    } catch (const std::exception& error) {
        std::fprintf(stderr, "cudalab-trim: %s\n", error.what());
        return 1;
    }
}
