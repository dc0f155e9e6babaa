// Patch on the reference: a score is kept as a half, whose error the exponential magnifies.
// fails: attend (wrong-result)
// passes: softmax, online, fused, launch

// replace: if (score > peak) {
// with: score = __half2float(__float2half(score)); if (score > peak) {
