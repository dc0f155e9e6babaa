#define BUG 1  // bad-free: an owning struct is passed by value, so two destructors free one buffer
struct Buffer {
    int* data;
    Buffer() { cudaMalloc(&data, 128); }
    ~Buffer() {
        cudaFree(data);  // HERE
    }
};
#if BUG
void clear(Buffer buffer) {
#else
void clear(Buffer& buffer) {
#endif
    cudaMemset(buffer.data, 0, 128);
}
int main() {
    Buffer buffer;
    clear(buffer);
}
