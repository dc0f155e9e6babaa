// Runs a kernel written in PTX on buffers of 32-bit words.
#pragma once

#include <cstring>
#include <set>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "engine/launch.hpp"

namespace cudalab {

// The body finds its arguments in %a and %b, threadIdx.x in %t, blockIdx.x in %blk and its global index in %i.
// %ai and %bi point to a[i] and b[i], %s to a shared array of 1,024 words, and %st to its element t.
inline std::string kernelWith(const std::string& body, const std::string& before = "") {
    return concat(".version 8.0\n.target sm_80\n.address_size 64\n.file 1 \"test.cu\"\n", before, R"(
.visible .entry test(.param .u64 first, .param .u64 second) {
    .reg .b32 %r<9>, %t, %blk, %i, %s, %st;
    .reg .b64 %d<9>, %a, %b, %ai, %bi;
    .reg .pred %p<4>;
    .shared .align 16 .b8 tile[4096];
    .loc 1 1 0
    ld.param.u64 %a, [first];
    ld.param.u64 %b, [second];
    mov.u32 %t, %tid.x;
    mov.u32 %blk, %ctaid.x;
    mov.u32 %i, %ntid.x;
    mad.lo.u32 %i, %blk, %i, %t;
    mad.wide.u32 %ai, %i, 4, %a;
    mad.wide.u32 %bi, %i, 4, %b;
    mov.u32 %s, tile;
    mad.lo.u32 %st, %t, 4, %s;
)",
                  body, "\nret;\n}\n");
}

class Rig {
public:
    // `a` holds 0, 1, 2, ...; `b` is undefined.
    explicit Rig(const std::string& ptx, uint32_t words = 1024)
        : module_({ptx}, memory, options_),
          a(*memory.allocate(4ULL * words, MemoryKind::device)),
          b(*memory.allocate(4ULL * words, MemoryKind::device)) {
        for (uint32_t index = 0; index < words; ++index) std::memcpy(a.data() + 4ULL * index, &index, 4);
        a.defined.define(0, a.size);
        a.name = "a";
        b.name = "b";
        launch.blockInstructionLimit = 3'000'000;
    }

    LaunchResult run(uint32_t blocks, uint32_t threads) {
        launch.grid[0] = blocks;
        launch.block[0] = threads;
        launch.parameters.resize(16);
        std::memcpy(launch.parameters.data(), &a.address, 8);
        std::memcpy(launch.parameters.data() + 8, &b.address, 8);
        return cudalab::run(*module_.kernel("test"), launch, memory);
    }

    static std::vector<uint32_t> wordsOf(const Allocation& allocation) {
        std::vector<uint32_t> words(allocation.size / 4);
        std::memcpy(words.data(), allocation.data(), allocation.size);
        return words;
    }

    AddressSpace memory;
    Launch launch;

private:
    ModuleOptions options_{.libraryFolders = {"/toolkit"}};
    Module module_;

public:
    Allocation& a;
    Allocation& b;
};

// The kinds of the findings, in alphabetical order.
inline std::string kindsOf(const LaunchResult& result) {
    std::set<std::string_view> kinds;
    for (const Finding& finding : result.findings) kinds.insert(nameOf(finding.kind));
    std::string text;
    for (const std::string_view kind : kinds) text += concat(text.empty() ? "" : " ", kind);
    return text;
}

}  // namespace cudalab
