// Objects made by new in one kernel, called through their base in a second, and deleted in a third.
#include "testbed.cuh"
struct Shape {
    __device__ virtual int area() const = 0;
    __device__ virtual ~Shape() {}
};
struct Square : Shape {
    int side;
    __device__ Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
};
struct Frame : Square {
    Shape* hole;
    __device__ Frame(int side) : Square(side), hole(new Square(side / 2)) {}
    __device__ ~Frame() override { delete hole; }
    __device__ int area() const override { return Square::area() - hole->area(); }
};
__global__ void make(Shape** shapes) {
    int t = threadIdx.x;
    shapes[t] = t % 3 ? new Square(t) : new Frame(t);
}
__global__ void measure(Shape** shapes, int* out) { out[threadIdx.x] = shapes[49 - threadIdx.x]->area(); }
__global__ void destroy(Shape** shapes) { delete shapes[threadIdx.x]; }
int main() {
    Array<Shape*> shapes(50);
    Array<int> out(50);
    make<<<1, 50>>>(shapes);
    measure<<<1, 50>>>(shapes, out);
    destroy<<<1, 50>>>(shapes);
    out.show("areas");
}
