# Builds each lab as an ordinary program, for a machine with a GPU and a CUDA toolkit:
#   cmake -B build && cmake --build build --target vector_add && build/vector_add
# `cudalab check` and `cudalab run` need none of this.
cmake_minimum_required(VERSION 3.22)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75 80 86 89 90)  # the last one's PTX serves later cards
endif()
project(labs LANGUAGES CUDA)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CUDA_STANDARD 17)

file(GLOB sources CONFIGURE_DEPENDS labs/*/*.cu)
foreach(source ${sources})
    cmake_path(GET source STEM name)
    string(MAKE_C_IDENTIFIER "${name}" name)
    if(NOT TARGET ${name})
        add_executable(${name} "${source}")
        target_include_directories(${name} PRIVATE common/include)
        target_compile_options(${name} PRIVATE -lineinfo)
    endif()
endforeach()
