#include "client/modules.hpp"

#include <cstring>
#include <deque>
#include <optional>
#include <unordered_map>

#include "base/spec.hpp"
#include "client/page_faults.hpp"

namespace cudalab::client {

using namespace protocol;

namespace {

// What nvcc hands to __cudaRegisterFatBinary.
struct FatBinaryWrapper {
    uint32_t magic;
    uint32_t version;
    const std::byte* data;
    const std::byte* const* linked;  // in version 2, each source file's fat binary, up to a null
};

struct FatBinaryHeader {
    uint32_t magic;
    uint16_t version;
    uint16_t headerBytes;
    uint64_t payloadBytes;
};

struct Module {
    const FatBinaryWrapper* wrapper = nullptr;
    std::optional<Answer> loaded;
    std::vector<std::pair<void**, std::string>> managed;  // the host's pointer to each __managed__ variable

    const Answer& load() {
        if (loaded) return *loaded;
        std::vector<std::byte> bytes;
        const auto append = [&](const std::byte* fatBinary) {
            FatBinaryHeader header{};
            std::memcpy(&header, fatBinary, sizeof header);
            bytes.insert(bytes.end(), fatBinary, fatBinary + header.headerBytes + header.payloadBytes);
        };
        append(wrapper->data);
        if (wrapper->version == 2)
            for (const std::byte* const* unit = wrapper->linked; *unit != nullptr; ++unit) append(*unit);
        return loaded.emplace(ask({}, LoadModule{}, bytes));
    }

    Answer variable(const std::string& symbol) {
        return load() ? ask({}, FindVariable{loaded->values[0]}, std::as_bytes(std::span(symbol))) : *loaded;
    }
};

template <class Found>
struct Entry {
    Module* module = nullptr;
    std::string symbol;
    std::optional<Found> found;
};

struct Registry {
    std::mutex mutex;
    std::deque<Module> modules;
    std::unordered_map<const void*, Entry<LoadedKernel>> kernels;
    std::unordered_map<const void*, Entry<Answer>> variables;
};

Module* moduleOf(void** handle) { return reinterpret_cast<Module*>(handle); }

// Launches nest when one's arguments call a function that launches.
constinit thread_local std::array<CallConfiguration, 8> configurations{};
thread_local size_t configurationCount = 0;

}  // namespace

const LoadedKernel& findKernel(const void* function) {
    auto& registry = immortal<Registry>();
    const std::lock_guard lock(registry.mutex);
    const auto entry = registry.kernels.find(function);
    if (entry == registry.kernels.end()) return immortal<LoadedKernel>();
    auto& [module, symbol, found] = entry->second;
    if (found) return *found;
    std::vector<Parameter> parameters(spec::parameterBytes);
    Answer answer = module->load();
    if (answer)
        answer = ask({}, FindKernel{answer.values[0]}, std::as_bytes(std::span(symbol)),
                     std::as_writable_bytes(std::span(parameters)));
    parameters.resize(answer.values[1]);
    return found.emplace(LoadedKernel{answer.error, symbol, answer.values[0], parameters, answer.values[2]});
}

Answer findVariable(const void* symbol) {
    auto& registry = immortal<Registry>();
    const std::lock_guard lock(registry.mutex);
    const auto entry = registry.variables.find(symbol);
    if (entry == registry.variables.end()) return {cudaErrorInvalidSymbol};
    auto& [module, name, found] = entry->second;
    if (!found) found = module->variable(name);
    return *found;
}

const CallConfiguration& lastCallConfiguration() { return configurations[configurationCount % configurations.size()]; }

}  // namespace cudalab::client

using namespace cudalab::client;

CUDALAB_EXPORT void** __cudaRegisterFatBinary(void* wrapper) {
    catchPageFaults();
    auto& registry = immortal<Registry>();
    const std::lock_guard lock(registry.mutex);
    return reinterpret_cast<void**>(&registry.modules.emplace_back(Module{static_cast<FatBinaryWrapper*>(wrapper)}));
}

CUDALAB_EXPORT void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}
CUDALAB_EXPORT void __cudaUnregisterFatBinary(void** /*handle*/) {}
CUDALAB_EXPORT void __cudaRegisterHostVar(void** /*handle*/, const char* /*symbol*/, char* /*variable*/,
                                          size_t /*size*/) {}

// These three are passed more, which the module's PTX says as well.
CUDALAB_EXPORT void __cudaRegisterFunction(void** handle, const char* function, char* /*name*/, const char* symbol) {
    auto& registry = immortal<Registry>();
    const std::lock_guard lock(registry.mutex);
    registry.kernels.try_emplace(function, Entry<LoadedKernel>{moduleOf(handle), symbol});
}

CUDALAB_EXPORT void __cudaRegisterVar(void** handle, char* variable, char* /*name*/, const char* symbol) {
    auto& registry = immortal<Registry>();
    const std::lock_guard lock(registry.mutex);
    registry.variables.try_emplace(variable, Entry<Answer>{moduleOf(handle), symbol});
}

CUDALAB_EXPORT void __cudaRegisterManagedVar(void** handle, void** pointer, char* /*name*/, const char* symbol) {
    const std::lock_guard lock(immortal<Registry>().mutex);
    moduleOf(handle)->managed.emplace_back(pointer, symbol);
}

// Called before the host first uses a __managed__ variable.
CUDALAB_EXPORT char __cudaInitModule(void** handle) {
    auto& registry = immortal<Registry>();
    const std::lock_guard lock(registry.mutex);
    for (const auto& [pointer, symbol] : moduleOf(handle)->managed) {
        const Answer variable = moduleOf(handle)->variable(symbol);
        if (!variable) return 0;
        *pointer = fromWord<void*>(variable.values[0]);
        registry.variables[*pointer] = {moduleOf(handle), symbol, variable};
    }
    return 1;
}

// This call, unlike the launch inside nvcc's stub, is on the line of the <<<...>>>.
CUDALAB_EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
    configurations[configurationCount++ % configurations.size()] = {grid, block, sharedBytes, stream,
                                                                    callerOf("cudaLaunchKernel")};
    return 0;
}

CUDALAB_EXPORT cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes,
                                                      cudaStream_t* stream) {
    if (configurationCount == 0) return returned(cudaErrorMissingConfiguration);
    --configurationCount;
    const CallConfiguration& configuration = lastCallConfiguration();
    *grid = configuration.grid;
    *block = configuration.block;
    *sharedBytes = configuration.sharedBytes;
    *stream = configuration.stream;
    return cudaSuccess;
}

// A kernel's handle is its host function.
CUDALAB_EXPORT cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* function) {
    *kernel = fromWord<cudaKernel_t>(addressOf(function));
    return cudaSuccess;
}

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* function) {
    const cudaError_t error = kernel ? findKernel(function).error : cudaErrorInvalidValue;
    return error == cudaSuccess ? __cudaGetKernel(kernel, function) : returned(error);
}
