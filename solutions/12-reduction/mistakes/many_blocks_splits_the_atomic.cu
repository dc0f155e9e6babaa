// Patch on the reference: a block reads the sum with one atomic and writes it with another.
// fails: many-blocks (wrong-result)
// passes: one-block, tree, shuffles, barriers, launch, speed

// replace: if (thread == 0) atomicAdd(sum, partial[0]);
// with: if (thread == 0) atomicExch(sum, atomicAdd(sum, 0) + partial[0]);
