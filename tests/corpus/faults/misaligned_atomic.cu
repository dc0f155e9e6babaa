#define BUG 1  // misaligned: an atomic on an int that follows a one-byte header
__global__ void count(char* packet, int header) {
    atomicAdd(reinterpret_cast<int*>(packet + header), 1);  // HERE
}
int main() {
    char* packet;
    cudaMalloc(&packet, 16 * sizeof(char));
    cudaMemset(packet, 0, 16 * sizeof(char));
    count<<<1, 32>>>(packet, BUG ? 1 : 4);
    cudaDeviceSynchronize();
    cudaFree(packet);
}
