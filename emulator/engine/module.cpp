#include "engine/module.hpp"

#include <algorithm>
#include <optional>

#include "base/error.hpp"
#include "compiler/compile.hpp"
#include "compiler/names.hpp"
#include "engine/builtins.hpp"
#include "engine/kernel.hpp"
#include "model/occupancy.hpp"

namespace cudalab {

struct Module::State {
    State(const std::vector<std::string>& units, AddressSpace& memory, const ModuleOptions& options)
        : memory(memory),
          options(options),
          linker(units, [this](const ptx::Variable& variable) { return allocate(variable); }) {}

    [[nodiscard]] Allocation* allocate(const ptx::Variable& variable) const {
        if (variable.managed && options.allocateManaged) return options.allocateManaged(variable.bytes);
        return memory.allocate(variable.bytes,
                               variable.space == ptx::Space::constant ? MemoryKind::constant : MemoryKind::variable);
    }

    [[nodiscard]] std::unique_ptr<Program> build(const Linker& from, const std::string& symbol, bool debug) const {
        const Linker::Symbol* found = from.find(symbol);
        if (found == nullptr || found->function == nullptr || !found->function->kernel || !found->function->defined)
            return nullptr;
        std::unique_ptr<Program> program = compile(from, *found, options.libraryFolders, debug);
        bindHandlers(*program);
        return program;
    }

    // A twin only adds findings, so one that cannot be loaded is no error.
    std::unique_ptr<Program> buildTwin(const std::string& symbol) {
        try {
            if (!twinLinker)
                twinLinker.emplace(
                    options.debugTwins, [this](const ptx::Variable& variable) { return allocate(variable); }, &linker);
            return build(*twinLinker, symbol, true);
        } catch (const Malformed&) {
            return nullptr;
        } catch (const Unsupported&) {
            return nullptr;
        }
    }

    [[nodiscard]] std::vector<std::string> namesOfParameters(const KernelInfo& info) const {
        const auto source = options.sources.find(info.location.file);
        if (source == options.sources.end()) return {};
        return parameterNames(source->second, info.location.line, info.name, info.parameters.size());
    }

    AddressSpace& memory;
    const ModuleOptions& options;
    Linker linker;
    std::optional<Linker> twinLinker;
    std::map<std::string, Kernel> kernels;
};

namespace {

KernelInfo describe(const ptx::Function& function, const Program& program, const ModuleOptions& options) {
    KernelInfo info{.symbol = function.name, .name = kernelName(function.name), .location = program.lines[0].location};
    const std::vector<uint32_t> offsets = parameterOffsets(function);
    for (size_t index = 0; index < function.parameters.size(); ++index)
        info.parameters.push_back({offsets[index], static_cast<uint32_t>(function.parameters[index].bytes)});
    info.parameterBytes = offsets.back();
    info.staticSharedBytes = program.staticSharedBytes;
    info.localBytes = program.routines[0].stackBytes;
    const auto measured = options.registers.find(function.name);
    // Without ptxas's count, an estimate that never refuses a launch.
    info.registers =
        measured != options.registers.end() ? measured->second : std::min(program.routines[0].rowCount + 4, 64U);
    info.maxThreadsPerBlock =
        std::min(maxThreadsFor(info.registers), function.maxThreads == 0 ? UINT32_MAX : function.maxThreads);
    info.fromLibrary = program.lines[0].library;
    return info;
}

}  // namespace

Module::Module(const std::vector<std::string>& units, AddressSpace& memory, const ModuleOptions& options)
    : state_(std::make_unique<State>(units, memory, options)) {}

Module::~Module() = default;

Kernel* Module::kernel(const std::string& symbol) {
    State& state = *state_;
    if (const auto known = state.kernels.find(symbol); known != state.kernels.end()) return &known->second;
    std::unique_ptr<Program> program = state.build(state.linker, symbol, false);
    if (!program) return nullptr;
    Kernel kernel{describe(*state.linker.find(symbol)->function, *program, state.options)};
    kernel.parameterNames = state.namesOfParameters(kernel.info);
    kernel.program = std::move(program);
    if (!kernel.info.fromLibrary && !state.options.debugTwins.empty())
        kernel.compileTwin = [&state, symbol] { return state.buildTwin(symbol); };
    return &(state.kernels[symbol] = std::move(kernel));
}

Allocation* Module::variable(const std::string& symbol) const {
    const Linker::Symbol* found = state_->linker.find(symbol);
    return found == nullptr ? nullptr : found->allocation;
}

void Module::resetVariables() { state_->linker.initialiseVariables(); }

const KernelInfo& infoOf(const Kernel& kernel) { return kernel.info; }

}  // namespace cudalab
