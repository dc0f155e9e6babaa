import math

from cudalab.toolchain.reach import reaches_of

PTX = """
.visible .entry straight(.param .u64 p) {
  ld.param.u64 %rd1, [p];
  @%p1 bra $L__BB0_1;
  ld.global.nc.v4.f32 {%f1, %f2, %f3, %f4}, [%rd1];
  ld.global.L2::128B.u8 %rs1, [%rd1];
$L__BB0_1:
  ld.volatile.shared.f32 %f5, [%r1];
  @%p2 bra $L__BB0_1;
  ld.f64 %fd1, [%rd1];
  ret; }
.visible .entry loops(.param .u64 p) {
$L__BB1_1:
  ld.global.f32 %f1, [%rd1];
  @%p1 bra.uni $L__BB1_1;
  ret; }
.visible .entry calls(.param .u64 p) {
  call.uni helper, ();
  ret; }
"""


def test_a_thread_reads_at_most_its_loads_unless_it_can_repeat_one():
    assert reaches_of(PTX) == {"straight": 16 + 1 + 8, "loops": math.inf, "calls": math.inf}
