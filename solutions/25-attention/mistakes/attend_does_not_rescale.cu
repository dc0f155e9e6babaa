// Patch on the reference: the total shrinks when the largest score grows, but the weighted sums do not.
// fails: attend (wrong-result)
// passes: softmax, online, fused, launch

// replace: sums[d] *= shrink;
// with: sums[d] *= 1;
