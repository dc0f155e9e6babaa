from cudalab.toolchain.libraries import library_callers

PTX = """
.func (.param .b32 r) helper(.param .b32 v);
.visible .entry inlined(.param .u64 p) { .loc 2 90 5, function_name $L__s, inlined_at 1 3 1
  ret; }
.visible .entry calls(.param .u64 p) { .loc 1 9 1
  call.uni (retval0),
  helper, (param0); }
.visible .entry synchronizes(.param .u64 p) { .loc 3 12 1
  ret; }
.func (.param .b32 r) helper(.param .b32 v) { .loc 2 90 5
  ret; }
.file 1 "/home/ada/sum.cu"
.file 2 "/cuda/include/cccl/cub/block/block_reduce.cuh"
.file 3 "/cuda/include/cooperative_groups/details/sync.h"
"""


def test_algorithms_count_whether_inlined_or_called_and_plain_helpers_do_not():
    assert library_callers(PTX) == {"inlined", "calls"}
