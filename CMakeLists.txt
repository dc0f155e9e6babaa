cmake_minimum_required(VERSION 3.22)
project(cudalab LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

option(BUILD_TESTING "Build the GoogleTest suites" ON)
option(CUDALAB_BUILD_LABS "Build the labs and the solutions, if there is an nvcc" ON)

include(cmake/Dependencies.cmake)

# What the grader runs or links to. These land in <build>/native, and are installed to cudalab/native.
add_custom_target(cudalab_native)
function(cudalab_ship target)
    set_target_properties(${target} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/native LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/native)
    add_dependencies(cudalab_native ${target})
    install(TARGETS ${target} RUNTIME DESTINATION cudalab/native LIBRARY DESTINATION cudalab/native NAMELINK_SKIP)
endfunction()

add_subdirectory(emulator)
add_subdirectory(grader/harness)
add_subdirectory(grader/trimmer)
add_subdirectory(grader/launcher)
add_subdirectory(common)
if(CUDALAB_BUILD_LABS)
    include(cmake/Labs.cmake)
endif()

# The package carries the labs in the checkout's own layout, and its own sources, which `cudalab handout` and
# `cudalab package` pass on without the labs.
install(DIRECTORY labs solutions DESTINATION cudalab/bundle OPTIONAL PATTERN __pycache__ EXCLUDE)
install(FILES CMakeLists.txt pyproject.toml LICENSE DESTINATION cudalab/bundle)
install(DIRECTORY cmake common emulator grader DESTINATION cudalab/bundle
    REGEX "/(tests|__pycache__|grader/cudalab)$" EXCLUDE)
