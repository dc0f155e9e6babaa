// Thrust's transforms, fancy iterators, merge sort and keyed reduction.
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include "testbed.cuh"
struct Bucket {
    __host__ __device__ int operator()(int value) const { return value % 37; }
};
struct ByLastDigit {
    __host__ __device__ bool operator()(int a, int b) const { return a % 10 != b % 10 ? a % 10 < b % 10 : a < b; }
};
int main() {
    std::vector<unsigned> numbers = randomNumbers(7001, 100000);
    thrust::device_vector<int> values(numbers.begin(), numbers.end()), keys(37), counts(37);
    std::printf("largest at %d\n", int(thrust::max_element(values.begin(), values.end()) - values.begin()));
    thrust::transform(values.begin(), values.end(), values.begin(), Bucket{});
    thrust::sort(values.begin(), values.end(), ByLastDigit{});
    thrust::reduce_by_key(values.begin(), values.end(), thrust::constant_iterator<int>(1), keys.begin(),
                          counts.begin());
    for (int i = 0; i < 37; i += 6) std::printf("%d: %d\n", int(keys[i]), int(counts[i]));
}
