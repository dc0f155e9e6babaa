// Patch on the reference: vecAdd itself takes four elements a thread, so its launch has fewer threads than elements.

// BEGIN kernel
const size_t first = 4 * (static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x);
if (first + 4 <= n) {
    const uint4 x = *reinterpret_cast<const uint4*>(a + first);
    const uint4 y = *reinterpret_cast<const uint4*>(b + first);
    *reinterpret_cast<uint4*>(c + first) = make_uint4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
} else {
    for (size_t i = first; i < n; ++i) c[i] = a[i] + b[i];
}
// END kernel

// BEGIN launch
vecAdd<<<(n - 1) / (4 * 256) + 1, 256>>>(a, b, c, n);
// END launch
