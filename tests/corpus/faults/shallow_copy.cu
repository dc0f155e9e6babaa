#define BUG 1  // wrong-address-space: a struct is copied to the device, and its pointer still leads to the host
struct List {
    int* items;
};
__global__ void clear(const List* list) {
    list->items[threadIdx.x] = 0;  // HERE
}
int main() {
    int* items;
    List* list;
    cudaMalloc(&items, 32 * sizeof(int));
    cudaMalloc(&list, sizeof(List));
    static int onHost[32];
    List host{BUG ? onHost : items};
    cudaMemcpy(list, &host, sizeof host, cudaMemcpyHostToDevice);
    clear<<<1, 32>>>(list);
    cudaDeviceSynchronize();
    cudaFree(items);
    cudaFree(list);
}
