// Patch on the reference: weights are relative to the latest score, not the largest, and overflow after a steep fall.
// fails: attend (wrong-result)
// passes: softmax, online, fused, launch

// replace: if (score > peak) {
// with: if (score != peak) {
