// Plays the client, straight to a Runtime.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "device/runtime.hpp"
#include "tests/ptx/containers.hpp"

namespace cudalab::device {

// Thread t of kernel `store` writes t to word t of its argument.
inline std::string storeModule() {
    return ptx::container(ptx::entry(R"(.version 8.0
.target sm_80
.address_size 64
.file 1 "test.cu"
.global .align 4 .b8 table[64];
.visible .entry store(.param .u64 to) {
    .reg .b32 %t;
    .reg .b64 %to;
    .loc 1 3 0
    ld.param.u64 %to, [to];
    mov.u32 %t, %tid.x;
    mad.wide.u32 %to, %t, 4, %to;
    st.global.u32 [%to], %t;
    ret;
}
)"));
}

class Session {
public:
    Session() {
        ask(protocol::LoadModule{}, storeModule());
        ask(protocol::FindKernel{0}, "store");
    }

    // Each call comes from a place of its own.
    Reply ask(const protocol::Request& request, const std::string& tail = {}) {
        protocol::Message message =
            protocol::decode(protocol::encode({.depth = 1, .stack = {++calls_}}, request, tail.size()));
        std::ranges::copy(std::as_bytes(std::span(tail)), message.tail.begin());
        return runtime.answer(std::move(message));
    }
    uint64_t value(const protocol::Request& request) { return ask(request).header.values[0]; }
    int error(const protocol::Request& request) { return ask(request).header.error; }

    Reply store(uint64_t address, uint64_t stream = 0, uint32_t threads = 32) {
        return ask(protocol::LaunchKernel{stream, 0, {1, 1, 1}, {threads, 1, 1}},
                   std::string(reinterpret_cast<const char*>(&address), sizeof address));
    }

    std::vector<FindingKind> findings() {
        Report report = runtime.report(false, false);
        std::vector<FindingKind> kinds;
        for (Incidents* incidents : {&report.calls.incidents, &report.work.incidents})
            for (const Incident& incident : incidents->list()) kinds.push_back(incident.finding.kind);
        return kinds;
    }

    Runtime runtime{Settings{.traceCalls = true}};

private:
    uint32_t calls_ = 0;
};

}  // namespace cudalab::device
