#include "client/registered_memory.hpp"

#include <atomic>
#include <cstring>
#include <map>
#include <vector>

#include "client/connection.hpp"

namespace cudalab::client {
namespace {

struct Registration {
    std::span<std::byte> host;
    std::byte* mirror = nullptr;
    std::vector<std::byte> merged;  // what both held at the last merge

    void merge() {
        constexpr size_t blockBytes = 256;
        for (size_t first = 0; first < merged.size(); first += blockBytes) {
            const size_t count = std::min(blockBytes, merged.size() - first);
            if (std::memcmp(&host[first], &merged[first], count) == 0 &&
                std::memcmp(mirror + first, &merged[first], count) == 0)
                continue;
            for (size_t byte = first; byte < first + count; ++byte) {
                if (host[byte] != merged[byte])
                    mirror[byte] = merged[byte] = host[byte];
                else if (mirror[byte] != merged[byte])
                    host[byte] = merged[byte] = mirror[byte];
            }
        }
    }
};

struct Registrations {
    std::mutex mutex;
    std::map<uint64_t, Registration> byAddress;
};

std::atomic<uint64_t> lowest = UINT64_MAX;
std::atomic<uint64_t> highest = 0;

}  // namespace

bool mayBeRegistered(uint64_t address, uint64_t size) { return address < highest && address + size > lowest; }

uint64_t forKernels(uint64_t address) {
    if (!mayBeRegistered(address, 1)) return address;
    auto& all = immortal<Registrations>();
    const std::lock_guard lock(all.mutex);
    const auto after = all.byAddress.upper_bound(address);
    if (after == all.byAddress.begin()) return address;
    auto& [first, registration] = *std::prev(after);
    if (address - first >= registration.host.size()) return address;
    if (registration.mirror == nullptr) {
        const Answer answer = ask({}, protocol::CreateMirror{first});
        if (!answer) return address;
        registration.mirror = fromWord<std::byte*>(answer.values[0]);
        registration.merged.resize(registration.host.size());
    }
    return addressOf(registration.mirror) + (address - first);
}

void redirectToMirrors(std::span<std::byte> parameters) {
    for (uint64_t word = 0; parameters.size() >= sizeof word; parameters = parameters.subspan(sizeof word)) {
        std::memcpy(&word, parameters.data(), sizeof word);
        word = forKernels(word);
        std::memcpy(parameters.data(), &word, sizeof word);
    }
}

void mergeMirrors() {
    if (highest == 0) return;
    auto& all = immortal<Registrations>();
    const std::lock_guard lock(all.mutex);
    for (auto& [address, registration] : all.byAddress) registration.merge();
}

void forgetRegistrations() {
    auto& all = immortal<Registrations>();
    const std::lock_guard lock(all.mutex);
    all.byAddress.clear();
}

}  // namespace cudalab::client

using namespace cudalab;
using namespace cudalab::client;

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned /*flags*/) {
    const uint64_t address = addressOf(pointer);
    const Answer answer = call(__func__, protocol::RegisterHost{address, size});
    if (!answer) return answer.error;
    auto& all = immortal<Registrations>();
    const std::lock_guard lock(all.mutex);
    all.byAddress[address] = {{static_cast<std::byte*>(pointer), size}};
    lowest = std::min<uint64_t>(lowest, address);
    highest = std::max<uint64_t>(highest, address + size);
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void* pointer) {
    auto& all = immortal<Registrations>();
    std::unique_lock lock(all.mutex);
    auto registration = all.byAddress.extract(addressOf(pointer));
    lock.unlock();
    if (registration && registration.mapped().mirror != nullptr) {
        ask(callerOf(__func__), protocol::Synchronize{});
        registration.mapped().merge();
    }
    return call(__func__, protocol::UnregisterHost{addressOf(pointer)}).error;
}
