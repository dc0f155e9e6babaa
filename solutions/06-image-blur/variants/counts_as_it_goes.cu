// Patch on the reference: grid-stride loops in both directions, under a fixed grid, and a test for each neighbour.

// BEGIN blur
for (long row = blockIdx.y * blockDim.y + threadIdx.y; row < height; row += gridDim.y * blockDim.y) {
    for (long column = blockIdx.x * blockDim.x + threadIdx.x; column < width; column += gridDim.x * blockDim.x) {
        unsigned sum = 0, count = 0;
        for (long y = row - radius; y <= row + radius; ++y) {
            for (long x = column - radius; x <= column + radius; ++x) {
                if (x < 0 || y < 0 || x >= width || y >= height) continue;
                sum += in[y * width + x];
                ++count;
            }
        }
        out[row * width + column] = sum / count;
    }
}
// END blur

// BEGIN launch-blur
blur<<<dim3(4, 4), dim3(16, 16)>>>(in, out, width, height, radius);
cudaDeviceSynchronize();
// END launch-blur
