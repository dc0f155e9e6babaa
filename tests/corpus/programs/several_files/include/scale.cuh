#pragma once
__device__ inline int shifted(int value, int by) { return FACTOR * value + by; }
void scale(int* data, int n);
