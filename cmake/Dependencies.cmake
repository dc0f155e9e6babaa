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
    find_package(GTest QUIET)
    if(NOT GTest_FOUND)
        # GoogleTest's authors publish no wheel. This one, from ROS, holds their sources as they are.
        set(folder ${PROJECT_BINARY_DIR}/googletest)
        set(source ${folder}/src/gtest_vendor)
        if(EXISTS /usr/src/googletest/googletest)  # Debian's sources, which serve a cross build too
            set(source /usr/src/googletest/googletest)
        endif()
        if(NOT EXISTS ${source})
            execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${Python_EXECUTABLE} -m pip install --quiet --no-deps
                --only-binary=:all: --python-version=3.11 --platform=manylinux_2_28_x86_64 --target=${folder}
                ros-gtest-vendor==1.15.1)
        endif()
        add_library(gtest STATIC ${source}/src/gtest-all.cc)
        target_include_directories(gtest SYSTEM PUBLIC ${source}/include PRIVATE ${source})
        target_compile_options(gtest PRIVATE -O0)
        add_library(gtest_main STATIC ${source}/src/gtest_main.cc)
        target_link_libraries(gtest_main PUBLIC gtest)
        add_library(GTest::gtest ALIAS gtest)
        add_library(GTest::gtest_main ALIAS gtest_main)
    endif()
endif()
