#include "engine/launch.hpp"

#include <algorithm>
#include <cstring>
#include <set>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/spec.hpp"
#include "engine/kernel.hpp"
#include "engine/profile.hpp"
#include "engine/scheduler.hpp"

namespace cudalab {
namespace {

using Cores = std::vector<std::unique_ptr<Core>>;

uint64_t volume(const Dim3& size) { return uint64_t{size[0]} * size[1] * size[2]; }

// The counter on which the blocks of a cooperative launch meet, which the driver provides.
class GridWorkspace {
public:
    GridWorkspace(AddressSpace& memory, bool needed)
        : memory_(memory), allocation_(needed ? memory.allocate(bytes, MemoryKind::variable) : nullptr) {
        if (allocation_ != nullptr) allocation_->defined.define(0, bytes);
    }
    GridWorkspace(const GridWorkspace&) = delete;
    GridWorkspace& operator=(const GridWorkspace&) = delete;
    ~GridWorkspace() {
        if (allocation_ != nullptr) memory_.release(*allocation_, {});
    }
    [[nodiscard]] uint64_t address() const { return allocation_ == nullptr ? 0 : allocation_->address; }

private:
    static constexpr uint64_t bytes = 64;
    AddressSpace& memory_;
    Allocation* allocation_;
};

Scene sceneFor(const Program& program, const Kernel& kernel, const Launch& launch, AddressSpace& memory) {
    const auto blockShift =
        static_cast<uint32_t>(std::bit_width(std::max<uint64_t>(volume(launch.block), laneCount) - 1));
    Scene scene{program, memory, kernel.info.name, launch.grid, launch.block, blockShift, launch.dynamicSharedBytes};
    scene.site = launch.site;
    for (size_t index = 0; index < kernel.parameterNames.size(); ++index) {
        const KernelInfo::Parameter& parameter = kernel.info.parameters[index];
        if (parameter.size != sizeof(uint64_t)) continue;
        Scene::Argument& argument = scene.arguments.emplace_back(Scene::Argument{kernel.parameterNames[index]});
        std::memcpy(&argument.pointer, &launch.parameters[parameter.offset], sizeof argument.pointer);
    }
    return scene;
}

// The twin's share of the time is bounded, and a launch that it has seen twice is not looked at again.
bool wantsTwin(Kernel& kernel, const Launch& launch) {
    if (kernel.compileTwin) kernel.twin = std::exchange(kernel.compileTwin, nullptr)();
    if (!kernel.twin || kernel.twinAllowance <= 0) return false;
    size_t hash = std::hash<std::string_view>{}(
        {reinterpret_cast<const char*>(launch.parameters.data()), launch.parameters.size()});
    for (const uint64_t part : {volume(launch.grid), volume(launch.block), uint64_t{launch.dynamicSharedBytes}})
        hash = hash * 1000003 + part;
    return ++kernel.twinRuns[hash] <= 2;
}

// Runs the unoptimised kernel on these blocks, and undoes what it wrote.
std::vector<Finding> runTwin(Kernel& kernel, const Launch& launch, AddressSpace& memory, uint64_t gridWorkspace,
                             const std::set<uint64_t>& blocks) {
    constexpr int64_t setUpInstructions = 20'000;
    constexpr uint64_t instructionsPerBlock = 1'000'000;
    const Scene scene = sceneFor(*kernel.twin, kernel, launch, memory);
    Journal journal;
    Plan plan = planFor(scene, launch, gridWorkspace);
    plan.mode = Plan::Mode::twin;
    plan.journal = &journal;
    Core core(plan);
    for (const uint64_t block : blocks) {
        try {
            Scheduler(core, 1, instructionsPerBlock).run(block, block + 1);
        } catch (const Stop&) {
            break;
        } catch (const Unsupported&) {
            break;
        } catch (const Abandoned&) {
            if (core.idlePolls != 0) break;
        }
        // What the last block does may depend on what all the others did.
        if (core.communicated) break;
    }
    journal.undo(core.footprint);
    kernel.twinAllowance -= static_cast<int64_t>(core.executed) + setUpInstructions;
    return core.reporter.findings().list();
}

// Blocks go to whichever core is free. The result stands only if no block saw a fault or touched another core's
// bytes, in which case order cannot have mattered. Otherwise all is undone, and this returns no cores.
Cores speculate(Plan& plan, uint32_t coreCount) {
    Journal journal;
    std::atomic<bool> abandoned = false;
    plan.mode = Plan::Mode::speculative;
    plan.journal = &journal;
    plan.abandoned = &abandoned;
    // Cores that share pages each keep records of them. Together they may take as much as the data, or 64 MiB.
    const uint64_t allocated = spec::globalBytes - plan.scene.memory.freeBytes();
    plan.bookkeepingPerCore = allocated / coreCount;
    const Launch& launch = plan.launch;
    const uint64_t blocks = volume(launch.grid);
    const uint64_t batch = std::clamp<uint64_t>(blocks / (uint64_t{coreCount} * 8), 1, 4096);
    for (auto& [address, allocation] : plan.scene.memory.allocations()) allocation.defined.extendPrefix();
    Cores cores(coreCount);
    std::atomic<uint64_t> next = 0;
    std::atomic<uint64_t> executed = 0;
    const auto work = [&](std::unique_ptr<Core>& core) {
        core = std::make_unique<Core>(plan);
        try {
            // Work that may never end is left to the ordered run, so little of it is done twice.
            Scheduler scheduler(*core, 1, launch.blockInstructionLimit / 8);
            for (uint64_t first = 0; (first = next.fetch_add(batch)) < blocks;) {
                const uint64_t before = core->executed;
                scheduler.run(first, std::min(first + batch, blocks));
                executed += core->executed - before;
                if (executed > launch.launchInstructionLimit) throw Abandoned{};
            }
        } catch (...) {
            abandoned = true;
        }
    };
    {
        std::vector<std::jthread> threads;
        for (uint32_t index = 1; index < coreCount; ++index) threads.emplace_back(work, std::ref(cores[index]));
        work(cores[0]);
    }
    Footprint& all = cores[0]->footprint;
    for (uint32_t index = 1; index < coreCount; ++index) {
        if (cores[index]->footprint.conflictWith(all)) abandoned = true;
        all.merge(std::move(cores[index]->footprint));
    }
    plan.mode = Plan::Mode::ordered;
    plan.journal = nullptr;
    plan.abandoned = nullptr;
    if (!abandoned) return cores;
    journal.undo(all);
    return {};
}

uint32_t coresFor(const Kernel& kernel, const Plan& plan) {
    constexpr uint64_t instructionsWorthACore = 50'000;
    if (plan.communicates || kernel.dependsOnOrder) return 1;
    const Program& program = *kernel.program;
    const uint64_t blocks = volume(plan.launch.grid);
    const uint64_t perWarp = kernel.instructionsPerWarp != 0
                                 ? kernel.instructionsPerWarp
                                 : program.instructions.size() * (program.hasLoops ? 20 : 1);
    const uint64_t work = std::min<uint64_t>(blocks, 1 << 24) * plan.warpsPerBlock * perWarp;
    return std::clamp<uint64_t>(work / instructionsWorthACore, 1, std::clamp<uint64_t>(plan.launch.cores, 1, blocks));
}

// The twin's lines are the more exact, and the real launch's counts the more complete.
std::vector<Finding> combine(std::vector<Finding> twins, const std::vector<Finding>& real) {
    const size_t fromTwin = twins.size();
    for (const Finding& finding : real) {
        const auto same =
            std::find_if(twins.begin(), twins.begin() + static_cast<ptrdiff_t>(fromTwin), [&](const Finding& twin) {
                return twin.kind == finding.kind && std::ranges::is_permutation(twin.locations, finding.locations);
            });
        if (same == twins.begin() + static_cast<ptrdiff_t>(fromTwin))
            twins.push_back(finding);
        else
            same->count = std::max(same->count, finding.count);
    }
    return twins;
}

}  // namespace

LaunchResult run(Kernel& kernel, const Launch& launch, AddressSpace& memory) {
    if (launch.parameters.size() < kernel.info.parameterBytes)
        throw Malformed("a launch has fewer arguments than its kernel");
    const GridWorkspace workspace(memory, launch.cooperative);
    std::vector<Finding> twinFindings;
    const uint64_t lastBlock = volume(launch.grid) - 1;
    const bool hasTwin = wantsTwin(kernel, launch);
    // The edges of the data are mostly in the first block and the last.
    if (hasTwin) twinFindings = runTwin(kernel, launch, memory, workspace.address(), {0, lastBlock});

    const Scene scene = sceneFor(*kernel.program, kernel, launch, memory);
    Plan plan = planFor(scene, launch, workspace.address());
    LaunchResult result;
    result.occupancy = occupancyOf(plan.threadsPerBlock, kernel.info.registers,
                                   kernel.info.staticSharedBytes + launch.dynamicSharedBytes);
    Cores cores;
    if (const uint32_t coreCount = twinFindings.empty() ? coresFor(kernel, plan) : 1; coreCount > 1) {
        cores = speculate(plan, coreCount);
        kernel.dependsOnOrder = cores.empty();
    }
    if (cores.empty()) {
        Core& core = *cores.emplace_back(std::make_unique<Core>(plan));
        const uint64_t resident =
            uint64_t{std::max(result.occupancy.blocksPerMultiprocessor, 1U)} * spec::multiprocessors;
        try {
            Scheduler(core, resident, launch.blockInstructionLimit).run(0, volume(launch.grid));
        } catch (const Stop& stop) {
            result.fault = stop.fault;
        }
    }
    Core& first = *cores[0];
    result.findings = combine(std::move(twinFindings), first.reporter.findings().list());
    const uint64_t suspect = std::ranges::min_element(cores, {}, &Core::suspect)->get()->suspect;
    if (hasTwin && suspect < lastBlock && result.findings.empty() && result.fault == Fault::none) {
        // The launch has changed the data by now, so this run only confirms what that one gave cause to suspect.
        result.findings = runTwin(kernel, launch, memory, workspace.address(), {suspect});
        std::erase_if(result.findings, [](const Finding& finding) {
            return finding.kind != FindingKind::barrierDivergence && finding.kind != FindingKind::warpMask;
        });
    }
    result.output = std::move(first.output);
    result.errorOutput = std::move(first.errorOutput);
    result.footprint = std::move(first.footprint);
    result.signals = std::move(first.signals);
    profile(cores, result);
    kernel.instructionsPerWarp = result.counters.instructions / volume(launch.grid) / plan.warpsPerBlock;
    kernel.twinAllowance += static_cast<int64_t>(result.counters.instructions / 32);
    return result;
}

}  // namespace cudalab
