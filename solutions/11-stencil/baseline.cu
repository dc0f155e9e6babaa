// Patch on the reference: a thread for each point, with a warp's lanes along z, so that nothing is coalesced.
// fails: speed (slow)
__global__ void stepAlongZ(const float* in, float* out, int nx, int ny, int nz, float rate) {
    const int z = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int x = blockIdx.z;
    if (y >= ny || z >= nz) return;

    const int plane = nx * ny;
    const int i = z * plane + y * nx + x;
    float value = in[i];
    if (x > 0 && y > 0 && z > 0 && x < nx - 1 && y < ny - 1 && z < nz - 1) {
        value += rate * (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - plane] + in[i + plane] - 6 * value);
    }
    out[i] = value;
}

// BEGIN launch
stepAlongZ<<<dim3((nz + 31) / 32, (ny + 7) / 8, nx), dim3(32, 8)>>>(in, out, nx, ny, nz, rate);
CUDA_CHECK_LAUNCH();
// END launch
