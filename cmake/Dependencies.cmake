# Finds the libraries on the system, or else among Python's packages, which need no root to install.
find_package(Python COMPONENTS Interpreter QUIET)
if(Python_FOUND)
    execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(*filter(None, sys.path), sep=';', end='')"
        OUTPUT_VARIABLE python_path)
endif()

find_path(CUDALAB_JSON_INCLUDE nlohmann/json.hpp HINTS ${python_path} PATH_SUFFIXES nlohmann_json/include REQUIRED)
add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)
target_include_directories(nlohmann_json::nlohmann_json INTERFACE ${CUDALAB_JSON_INCLUDE})

if(BUILD_TESTING)
    enable_testing()
    set(CUDALAB_GTEST_SOURCE "" CACHE PATH "A folder with GoogleTest's src/ and include/, in place of the system's")
    if(CUDALAB_GTEST_SOURCE)
        add_library(gtest_main STATIC
            ${CUDALAB_GTEST_SOURCE}/src/gtest-all.cc ${CUDALAB_GTEST_SOURCE}/src/gtest_main.cc)
        target_include_directories(gtest_main SYSTEM
            PUBLIC ${CUDALAB_GTEST_SOURCE}/include PRIVATE ${CUDALAB_GTEST_SOURCE})
        target_compile_options(gtest_main PRIVATE -O0)
        add_library(GTest::gtest_main ALIAS gtest_main)
    else()
        find_package(GTest REQUIRED)
    endif()
endif()
