// Patch on the reference: the lanes multiply on the ordinary cores.
// fails: tensor (ordinary-cores)
// passes: fragments, tiled, reuse, launch, speed

// BEGIN fragments
for (int element = threadIdx.x; element < side * side; element += 32) {
    const int row = blockIdx.y * side + element / side, column = blockIdx.x * side + element % side;
    float sum = 0;
    for (int i = 0; i < k; ++i) sum += __half2float(a[row * k + i]) * __half2float(b[i * n + column]);
    c[row * n + column] = sum;
}
// END fragments
