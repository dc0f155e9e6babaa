// Patch on the reference: one pass finds the largest score, and another adds up.
// fails: online (two-passes)
// passes: softmax, attend, fused, launch, speed

// BEGIN softmax
const int query = blockIdx.x * blockDim.x + threadIdx.x;
if (query >= queries) return;
float highest = -INFINITY, sum = 0;
for (int key = 0; key < keys; ++key) highest = fmaxf(highest, scores[key * queries + query]);
for (int key = 0; key < keys; ++key) sum += expf(scores[key * queries + query] - highest);
largest[query] = highest;
total[query] = sum;
// END softmax
