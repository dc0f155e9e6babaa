"""Texture objects of each geometry, format and way of sampling."""

import itertools
import random

import numpy as np

from .program import Case, Program

THREADS = 512
TEXELS = 16384  # bytes, at the start of the inputs

PRELUDE = """
__device__ cudaTextureObject_t textures[256];
cudaTextureObject_t made[256];
cudaArray_t arrays[256];

// A height of -1 asks for linear memory, and a depth of -1 for pitched memory.
template <class Texel>
void make(int index, char* texels, int width, int height, int depth, unsigned flags, cudaTextureDesc sampling) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<Texel>();
    cudaResourceDesc resource{};
    if (height < 0) {
        resource.resType = cudaResourceTypeLinear;
        resource.res.linear = {texels, format, width * sizeof(Texel)};
    } else if (depth < 0) {
        resource.resType = cudaResourceTypePitch2D;
        resource.res.pitch2D = {texels, format, size_t(width), size_t(height), 512};
    } else {
        cudaMalloc3DArray(&arrays[index], &format, make_cudaExtent(width, height, depth), flags);
        cudaMemcpy3DParms copy{};
        copy.extent = make_cudaExtent(width, max(height, 1), max(depth, 1));
        copy.srcPtr = make_cudaPitchedPtr(texels, width * sizeof(Texel), width, copy.extent.height);
        copy.dstArray = arrays[index];
        copy.kind = cudaMemcpyDeviceToDevice;
        cudaMemcpy3D(&copy);
        resource.res.array.array = arrays[index];
    }
    cudaCreateTextureObject(&made[index], &resource, &sampling, nullptr);
}
"""
UPLOAD = "cudaMemcpyToSymbol(textures, made, sizeof made);"
RELEASE = """cudaDeviceSynchronize();
for (int at = 0; at < 256; ++at) {
    if (made[at]) cudaDestroyTextureObject(made[at]);
    if (arrays[at]) cudaFreeArray(arrays[at]);
}"""

# The call's coordinates, and the extent.
GEOMETRIES = {
    "tex1D": ("p.x", (13, 0, 0)),
    "tex2D": ("p.x, p.y", (13, 8, 0)),
    "tex3D": ("p.x, p.y, p.z", (13, 8, 5)),
    "tex1DLayered": ("p.x, int(p.w)", (13, 0, 5)),
    "tex2DLayered": ("p.x, p.y, int(p.w)", (13, 8, 5)),
}


def inputs(normalised):
    """Texels that are small whole floats, then texels of any bits, then a point for each thread."""
    rng = random.Random("textures")
    floats = np.array([rng.randrange(-200, 200) for _ in range(TEXELS // 4)], np.float32)
    texels = floats.tobytes() + rng.getrandbits(8 * TEXELS).to_bytes(TEXELS, "little")
    points = []
    for _ in range(THREADS):
        spread, steps = rng.choice([(0, 1), (0, 1), (-2, 3)]), rng.choice([4, 16, 1 << 20])
        sizes = [1, 1, 1] if normalised else [13, 8, 5]
        points.append([round(rng.uniform(*spread) * size * steps) / steps for size in sizes] + [rng.randrange(7)])
    return texels + np.array(points, np.float32).tobytes()


def textures():
    cases, made = [], []
    data = [inputs(False), inputs(True)]

    def add(call, coordinates, extent, texel="float", result=None, address="Clamp", linear=False, normalised=False):
        modes, result = ", ".join(f"cudaAddressMode{mode}" for mode in (address.split() * 3)[:3]), result or texel
        sampling = f"{{{{{modes}}}, cudaFilterMode{'Linear' if linear else 'Point'}, "
        sampling += f"cudaReadMode{'ElementType' if result == texel else 'NormalizedFloat'}, 0, "
        sampling += f"{{{'7, 8, 9, 10' if texel.startswith('float') and extent[1] >= 0 else ''}}}, {int(normalised)}}}"
        flags = "cudaArrayLayered" if "Layered" in call else "cudaArrayTextureGather" if "gather" in call else "0"
        start = 0 if texel.startswith("float") else TEXELS
        made.append(f"make<{texel}>({len(cases)}, inputs + {start}, {str(extent)[1:-1]}, {flags}, {sampling});")
        code = f"const float4 p = ((const float4*)(in + {2 * TEXELS}))[i];"
        code += f"*({result}*)(out + 16 * i) = {call}<{result}>(textures[{len(cases)}], {coordinates});"
        name = f"{call} {extent} {texel} as {result} {address}{' linear' * linear}{' normalised' * normalised}"
        cases.append(Case(name, code, data[normalised], THREADS, 16))

    for call, address, linear, normalised in itertools.product(
        GEOMETRIES, ["Clamp", "Border", "Wrap", "Mirror"], [0, 1], [0, 1]
    ):
        if "Layered" not in call or address == "Clamp":
            add(call, *GEOMETRIES[call], address=address, linear=linear, normalised=normalised)
    for texel in ["float2", "float4", "unsigned char", "char2", "uchar4", "short", "ushort4", "int", "uint2", "int4"]:
        add("tex1Dfetch", "int(p.x)", (11, -1, 0), texel)
        add("tex2D", "p.x, p.y", (13, 8, -1), texel, address="Border")
    for texel, result in [("uchar4", "float4"), ("char2", "float2"), ("unsigned short", "float"), ("short2", "float2")]:
        add("tex2D", *GEOMETRIES["tex2D"], texel, result)
        # Filtered signed bytes can differ from the GPU's by one part in 32,767.
        for call in ["tex1D", "tex2D"] if texel != "char2" else []:
            add(call, *GEOMETRIES[call], texel, result, linear=True)
    add("tex2D", *GEOMETRIES["tex2D"], "float4", address="Border", linear=True)
    for call in ["tex1D", "tex3D", "tex1DLayered"]:
        add(call, *GEOMETRIES[call], address="Border Wrap Mirror", linear=True, normalised=True)
    add("tex2DLod", "p.x, p.y, 0.0f", (13, 8, 0))
    add("tex2Dgather", "p.x, p.y, 1", (13, 8, 0), "float4")
    return Program(cases, PRELUDE, "\n".join([*made, UPLOAD]), RELEASE)
