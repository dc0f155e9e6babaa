cmake_minimum_required(VERSION 3.22)
project(cudalab LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(BUILD_TESTING "Build the GoogleTest suites" ON)
if(BUILD_TESTING)
    enable_testing()
    find_package(GTest REQUIRED)
endif()

add_subdirectory(emulator)
