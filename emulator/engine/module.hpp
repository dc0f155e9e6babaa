// A program's device code, loaded.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "memory/address_space.hpp"

namespace cudalab {

struct ModuleOptions {
    // Findings point to the innermost line outside these folders: the toolkit's, the system's and common's headers.
    std::vector<std::string> libraryFolders;
    // The text of each source file, by its path, to learn what a kernel calls its parameters.
    std::map<std::string, std::string> sources;
    // Registers a thread, by mangled kernel name, as ptxas reports them. A kernel that is missing is estimated.
    std::map<std::string, uint32_t> registers;
    // PTX of the same sources built with -G, which keeps the faults that the optimiser erases.
    std::vector<std::string> debugTwins;
    // Storage that the host can map, for a __managed__ variable.
    std::function<Allocation*(uint64_t size)> allocateManaged;
};

struct KernelInfo {
    struct Parameter {
        uint32_t offset = 0;
        uint32_t size = 0;
    };
    std::string symbol;  // mangled
    std::string name;    // "reverse", "scale<float>"
    Location location;
    std::vector<Parameter> parameters;
    uint32_t parameterBytes = 0;
    uint32_t staticSharedBytes = 0;
    uint32_t localBytes = 0;
    uint32_t registers = 0;
    uint32_t maxThreadsPerBlock = 0;  // by launch bounds and registers
    bool fromLibrary = false;         // defined in one of the library folders
};

struct Kernel;

class Module {
public:
    // `units` are the PTX texts of one fat binary: several if the program was built with -rdc. Allocates the
    // variables. Throws Malformed. Both references must outlive the module.
    Module(const std::vector<std::string>& units, AddressSpace& memory, const ModuleOptions& options);
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;
    ~Module();

    // Compiles on first use. Null if there is no such kernel. Throws Malformed or Unsupported.
    Kernel* kernel(const std::string& symbol);
    // A __device__, __constant__ or __managed__ variable, or null.
    [[nodiscard]] Allocation* variable(const std::string& symbol) const;
    // Gives the variables their initial values again, as cudaDeviceReset does.
    void resetVariables();

private:
    struct State;
    std::unique_ptr<State> state_;
};

const KernelInfo& infoOf(const Kernel& kernel);

}  // namespace cudalab
