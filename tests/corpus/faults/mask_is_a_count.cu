#define BUG 1  // warp-mask: the mask is given as the number of lanes
__global__ void vote(unsigned* out) {
    out[threadIdx.x] = __ballot_sync(BUG ? 32 : ~0u, threadIdx.x % 3);  // HERE
}
int main() {
    unsigned* out;
    cudaMalloc(&out, 32 * sizeof(unsigned));
    vote<<<1, 32>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
