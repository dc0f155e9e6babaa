#pragma once

#include <string_view>

namespace cudalab::ptx {

// One of everything that nvcc emits.
inline constexpr std::string_view sample = R"(// A comment
.version 9.0
.target sm_80, debug
.address_size 64
.extern .func (.param .b32 func_retval0) vprintf (.param .b64 format, .param .b64 arguments);
.func (.param .b32 result) twice (.param .b32 x);
.extern .func __assertfail(.param .b64 message) .noreturn;
.global .attribute(.managed) .align 4 .u32 counter = 7;
.const .align 4 .b8 table[16] = {1, 0, 255};
.visible .global .align 8 .u64 pointers[3] = {0, generic(table)+4, twice};
.global .align 1 .u8 packed[3] = {5, 0xFF(generic(counter)), 0xFF00(generic(counter)+8)};
.extern .shared .align 16 .b8 dynamic[];
.weak .func (.param .b32 result) twice (.param .b32 x) { ret; }
.visible .entry kernel(.param .u64 .ptr .global .align 1 out, .param .align 16 .b8 pack[48])
.maxntid 32, 4, 1
.minnctapersm 2
{
    .reg .pred %p<2>;
    .reg .b32 %r<5>;
    .shared .align 4 .b8 tile[128];
    .loc 1 4 0
    mov.u32 %r1, %tid.x;
    .loc 1 5 3
    .loc 2 10 1, function_name $L__info_string0+4, inlined_at 1 5 3
    @!%p1 ld.global.L2::128B.v2.f32 {%r2, _}, [%rd1+-8];
    .pragma "nounroll";
$L__BB0_1:
    { // callseq 0
    .param .b32 param0;
    st.param.b32 [param0+0], (WARP_SZ - 1) << 1;
    prototype_0 : .callprototype (.param .b32 _) _ (.param .b32 _);
    call (retval0), %rd2, (param0), prototype_0;
    }
    { .reg .v2 .b32 v; mov.b64 v, 0d3FF0000000000000; shfl.sync.up.b32 v.x|%p1, v.g, 1, 0, -1; }
    $L_brx_0: .branchtargets $L__BB0_1, $L__BB0_1;
    brx.idx %r1, $L_brx_0; /* a { comment */
    tex.2d.v4.f32.f32 {%f1, %f2, %f3, %f4}, [%rd1, {%f5, 0f3F800000}];
    ret;
}
.file 1 "/home/zo\303\253/a \"b\".cu", 1700000000, 512
.file 2 "C:\\cuda\\b.h"
.section .debug_str
{
$L__info_string0:
.b8 95,90,0 // {lambda()#1}
}
.section .debug_macinfo { }
)";

}  // namespace cudalab::ptx
