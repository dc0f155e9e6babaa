// A struct's padding is never written, and is copied all the same: through global and shared memory, and to the host.
#include "testbed.cuh"
struct alignas(16) Record {
    char tag;
    double weight;
    short count;
};
struct alignas(8) Small {
    char tag;
    int value;
};
__global__ void make(Record* records, Small* smalls) {
    int t = threadIdx.x;
    records[t].tag = smalls[t].tag = 'a' + t % 26;
    records[t].weight = t / 4.0;
    records[t].count = smalls[t].value = t;
}
template <class T>
__global__ void reverse(const T* in, T* out) {
    __shared__ T tile[64];
    tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x];
}
__global__ void weigh(Record* records, Small* smalls, Record extra) {
    Record mine = records[threadIdx.x];
    Small small = smalls[threadIdx.x];
    if (mine.tag > 'c' && small.tag > 'c') mine.weight += extra.weight * mine.count + small.value;
    ++mine.tag;
    ++small.tag;
    records[threadIdx.x] = mine;
    smalls[threadIdx.x] = small;
}
int main() {
    Array<Record> records(64), reversed(64);
    Array<Small> smalls(64), reversedSmalls(64);
    make<<<1, 64>>>(records, smalls);
    reverse<<<1, 64>>>(records.data, reversed.data);
    reverse<<<1, 64>>>(smalls.data, reversedSmalls.data);
    weigh<<<1, 64>>>(reversed, reversedSmalls, {'x', 0.5, 1});
    Record first = reversed.read()[0];
    std::printf("%c %g %d %c\n", first.tag, first.weight, first.count, reversedSmalls.read()[1].tag);
}
