#define BUG 1  // shared-race: neighbouring lanes of one warp exchange values with no __syncwarp
// says: s[
__global__ void swap(int* out) {
    __shared__ int s[32];
    s[threadIdx.x] = threadIdx.x;  // HERE
    if (!BUG) __syncwarp();
    out[threadIdx.x] = s[threadIdx.x ^ 1];  // HERE
}
int main() {
    int* out;
    cudaMalloc(&out, 32 * sizeof(int));
    swap<<<1, 32>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
