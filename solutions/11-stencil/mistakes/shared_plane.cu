// Patch on the reference: the current plane is shared too, and `simulate` copies back after every step.
// Its barriers leave too few loads in flight.
// fails: speed (slow)
// passes: naive, coarsened, reuse, launch, simulate

// BEGIN coarsened
__shared__ float sheet[blockHeight][blockWidth];
const int tx = threadIdx.x, ty = threadIdx.y;
const int x = blockIdx.x * blockDim.x + tx, y = blockIdx.y * blockDim.y + ty, first = blockIdx.z * planesPerThread;
const auto at = [=](int i, int j, int k) {
    return i < nx && j < ny && k >= 0 && k < nz ? in[(k * ny + j) * nx + i] : 0;
};
float below = at(x, y, first - 1), here = at(x, y, first);
for (int z = first; z < first + planesPerThread && z < nz; ++z) {
    const float above = at(x, y, z + 1);
    sheet[ty][tx] = here;
    __syncthreads();
    if (x < nx && y < ny) {
        float next = here;
        if (!isOnFace(x, y, z, nx, ny, nz)) {
            float sum = below + above;
            sum += tx > 0 ? sheet[ty][tx - 1] : at(x - 1, y, z);
            sum += tx < blockWidth - 1 ? sheet[ty][tx + 1] : at(x + 1, y, z);
            sum += ty > 0 ? sheet[ty - 1][tx] : at(x, y - 1, z);
            sum += ty < blockHeight - 1 ? sheet[ty + 1][tx] : at(x, y + 1, z);
            next = (1 - 6 * rate) * here + rate * sum;
        }
        out[(z * ny + y) * nx + x] = next;
    }
    __syncthreads();
    below = here;
    here = above;
}
// END coarsened

// BEGIN simulate
while (steps-- > 0) {
    launchStep(field, spare, nx, ny, nz, rate);
    cudaMemcpy(field, spare, sizeof(float) * nx * ny * nz, cudaMemcpyDeviceToDevice);
}
// END simulate
