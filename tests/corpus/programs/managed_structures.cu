// A linked list and a class in managed memory. The host waits by device, by stream, by event and by polling.
#include <cstdio>
struct Managed {
    void* operator new(size_t bytes) {
        void* memory;
        cudaMallocManaged(&memory, bytes);
        return memory;
    }
    void operator delete(void* memory) { cudaFree(memory); }
};
struct Node : Managed {
    int value;
    Node* next;
    Node(int value, Node* next) : value(value), next(next) {}
    ~Node() { delete next; }
};
__global__ void grow(Node* node) {
    for (int i = 0; i < threadIdx.x; ++i) node = node->next;
    node->value = 2 * node->value + 1;
}
int main() {
    Node* list = nullptr;
    for (int i = 0; i < 10; ++i) list = new Node(i, list);
    cudaStream_t stream;
    cudaEvent_t done;
    cudaStreamCreate(&stream);
    cudaEventCreate(&done);
    for (int way = 0; way < 5; ++way) {
        grow<<<1, 10, 0, stream>>>(list);
        cudaEventRecord(done, stream);
        if (way == 0) cudaDeviceSynchronize();
        if (way == 1) cudaStreamSynchronize(stream);
        if (way == 2) cudaEventSynchronize(done);
        while (way == 3 && cudaEventQuery(done) == cudaErrorNotReady) {
        }
        while (way == 4 && cudaStreamQuery(stream) == cudaErrorNotReady) {
        }
        std::printf("%d %d\n", list->value, list->next->next->value--);
    }
    cudaEventDestroy(done);
    cudaStreamDestroy(stream);
    delete list;
}
