// Values of which only a part is ever set or used: bit-fields, unions, short strings, vectors and optional results.
#include "testbed.cuh"
struct Flags {
    unsigned low : 3, high : 9;
};
struct Tagged {
    bool wide;
    union {
        short narrow;
        long long whole;
    };
};
struct alignas(16) Name {
    char text[16];
};
__global__ void make(Flags* flags, Tagged* tagged, Name* names, float4* points) {
    int t = threadIdx.x;
    flags[t].low = t;
    flags[t].high = 5 * t;
    Tagged value;
    value.wide = t % 2;
    if (value.wide)
        value.whole = 1000 * t;
    else
        value.narrow = t;
    tagged[t] = value;
    Name name;
    for (int i = 0; i <= t % 9; ++i) name.text[i] = i < t % 9 ? 'a' + i : 0;
    names[t] = name;
    float4 point;
    point.x = point.y = point.z = t;
    points[t] = point;
}
__device__ bool halve(int value, int* half) {
    if (value % 2 == 0) *half = value / 2;
    return value % 2 == 0;
}
__global__ void use(const Flags* flags, const Tagged* tagged, const Name* names, float4* points, int* out) {
    int t = threadIdx.x, length = 0, half;
    Tagged value = tagged[t];
    Name name = names[t];
    while (name.text[length] != 0) ++length;
    float4 point = points[t];
    point.x += point.y * point.z;
    points[t] = point;
    out[t] = flags[t].low + flags[t].high + (value.wide ? value.whole : value.narrow) + length + point.x;
    if (halve(t, &half)) out[t] += half;
}
int main() {
    Array<Flags> flags(32);
    Array<Tagged> tagged(32);
    Array<Name> names(32);
    Array<float4> points(32);
    Array<int> out(32);
    make<<<1, 32>>>(flags, tagged, names, points);
    use<<<1, 32>>>(flags, tagged, names, points, out);
    out.show("sums");
}
