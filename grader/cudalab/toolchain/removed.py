"""What to write in place of the things that older tutorials use and CUDA has removed, or that it never had."""

import re

_ATTRIBUTES = {
    "clockRate": "cudaDevAttrClockRate",
    "memoryClockRate": "cudaDevAttrMemoryClockRate",
    "computeMode": "cudaDevAttrComputeMode",
    "kernelExecTimeoutEnabled": "cudaDevAttrKernelExecTimeout",
    "singleToDoublePrecisionPerfRatio": "cudaDevAttrSingleToDoublePrecisionPerfRatio",
}
_MEMBER = r'"cudaDeviceProp" has no member "{}"'
_NAME = r'identifier "{}" is undefined'

# From a pattern in the compiler's message to the advice, which may quote the pattern's groups.
_ADVICE = {
    _NAME.format("cudaThreadExit"): "CUDA 13 removed cudaThreadExit. Call cudaDeviceReset().",
    _NAME.format("cudaThread(Synchronize|[GS]etLimit|[GS]etCacheConfig)"): (
        r"CUDA 13 removed cudaThread\1. Call cudaDevice\1, with the same arguments."
    ),
    **{
        _MEMBER.format(member): f"CUDA 13 removed {member}. Call cudaDeviceGetAttribute(&value, {attribute}, device)."
        for member, attribute in _ATTRIBUTES.items()
    },
    _MEMBER.format("deviceOverlap"): "CUDA 13 removed deviceOverlap. Test asyncEngineCount > 0.",
    _MEMBER.format("maxTexture1DLinear"): (
        "CUDA 13 removed maxTexture1DLinear. Call cudaDeviceGetTexture1DLinearMaxWidth."
    ),
    _MEMBER.format("cooperativeMultiDeviceLaunch") + "|" + _NAME.format("cudaLaunchCooperativeKernelMultiDevice"): (
        "CUDA 13 removed launches across devices. Call cudaLaunchCooperativeKernel on each device."
    ),
    r'"cudaPointerAttributes" has no member "(memoryType|isManaged)"': (
        r"CUDA 11 removed \1. Compare the member `type` with cudaMemoryTypeDevice or cudaMemoryTypeManaged."
    ),
    r'convert from "[\w ]+" to "cudaMemLocation"': (
        "Since CUDA 13, cudaMemPrefetchAsync and cudaMemAdvise take a location in place of a device's number:\n"
        "cudaMemPrefetchAsync(pointer, bytes, {cudaMemLocationTypeDevice, device}, 0, stream). "
        "For the host it is {cudaMemLocationTypeHost, 0}."
    ),
    _NAME.format("(__shfl(?:_up|_down|_xor)?|__any|__all|__ballot)"): (
        r"\1 is gone on every current GPU. Call \1_sync, whose first argument names the lanes: 0xffffffff for all."
    ),
    r"'(vote|shfl)' without '\.sync'": (
        "__any, __all, __ballot and __shfl are gone on every current GPU. Call __any_sync, __all_sync, __ballot_sync "
        "or __shfl_sync, whose first argument names the lanes: 0xffffffff for all."
    ),
    "^texture is not a template|" + _NAME.format(r"cuda(?:Bind|Unbind)Texture\w*"): (
        "CUDA 12 removed texture references. Make a cudaTextureObject_t with cudaCreateTextureObject, and pass it to "
        "the kernel."
    ),
    "^surface is not a template|" + _NAME.format("cudaBindSurfaceToArray"): (
        "CUDA 12 removed surface references. Make a cudaSurfaceObject_t with cudaCreateSurfaceObject, and pass it to "
        "the kernel."
    ),
    _NAME.format("(cudaConfigureCall|cudaSetupArgument|cudaLaunch)"): (
        r"CUDA has removed \1. Launch with kernel<<<blocks, threads>>>(arguments), or with cudaLaunchKernel."
    ),
    r'host__ function\("cudaDeviceSynchronize"\) from a __(?:global|device)__': (
        "Since CUDA 12, a kernel cannot call cudaDeviceSynchronize. __syncthreads() waits for the block. To wait for "
        "the whole grid, end the kernel and launch another."
    ),
    r'constexpr __host__ function\("(min|max)"\) from a __(?:global|device)__': (
        r"A kernel cannot call std::\1. Call \1, with no std::, on two values of one type."
    ),
    r'constexpr __host__ function\("(ceil|floor|round|sqrt|pow|exp|log|log2)"\) from a __(?:global|device)__': (
        r"In a kernel, \1 takes only floating-point numbers. Convert before you divide: integers round down."
    ),
    _NAME.format("cudaProfilerInitialize"): "CUDA 12 removed cudaProfilerInitialize. Delete the call.",
    r"^(cutil\w*|helper_cuda|helper_functions)\.h: No such file": (
        r"\1.h comes with NVIDIA's samples, and is no part of CUDA. <cudalab/check.cuh> has CUDA_CHECK, and "
        "<cudalab/timers.cuh> has timers."
    ),
    r"^nvToolsExt\.h: No such file": "CUDA has removed <nvToolsExt.h>. Include <nvtx3/nvToolsExt.h>, and link nothing.",
}


def replacement_for(message: str) -> str:
    """Empty for any other error."""
    for pattern, advice in _ADVICE.items():
        if match := re.search(pattern, message):
            return match.expand(advice)
    return ""
