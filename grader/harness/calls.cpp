#include "calls.hpp"

#include <map>
#include <stdexcept>
#include <utility>

namespace cudalab_harness {
namespace {

std::map<std::pair<std::string, size_t>, Invoke>& exports() {
    static std::map<std::pair<std::string, size_t>, Invoke> table;
    return table;
}

}  // namespace

bool addExport(const char* name, unsigned parameterCount, Invoke invoke) {
    return exports().emplace(std::pair(name, parameterCount), invoke).second;
}

Invoke findExport(const std::string& name, size_t argumentCount) {
    const auto found = exports().find({name, argumentCount});
    if (found == exports().end()) {
        throw std::invalid_argument("exports.cu has no " + name + " with " + std::to_string(argumentCount) +
                                    " parameters");
    }
    return found->second;
}

}  // namespace cudalab_harness
