// Patch on the reference: the largest score starts at 0, which is wrong if all are negative.
// fails: softmax (wrong-result)
// passes: online, attend, fused, launch, speed

// replace: float highest = -INFINITY
// with: float highest = 0
