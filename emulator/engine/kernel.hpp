#pragma once

#include <functional>
#include <map>
#include <memory>

#include "compiler/program.hpp"
#include "engine/module.hpp"

namespace cudalab {

struct Kernel {
    KernelInfo info;
    std::vector<std::string> parameterNames;  // empty if the source does not tell
    std::unique_ptr<Program> program;

    // The debug twin is compiled when it is first needed, and is null if that is not possible.
    std::function<std::unique_ptr<Program>()> compileTwin;
    std::unique_ptr<Program> twin;
    int64_t twinAllowance = 4'000'000;    // instructions
    std::map<size_t, uint32_t> twinRuns;  // by a hash of the launch

    // These affect only the choice of one core or several.
    uint64_t instructionsPerWarp = 0;
    bool dependsOnOrder = false;
};

}  // namespace cudalab
