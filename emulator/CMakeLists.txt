# Each folder is one library, and its tests are emulator/tests/<folder>/*.cpp.
find_package(Threads REQUIRED)

add_library(cudalab_emulator_options INTERFACE)
target_include_directories(cudalab_emulator_options INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(cudalab_emulator_options INTERFACE cxx_std_20)
# Results must equal the GPU's bit for bit, so the compiler may not fuse a multiply with an add.
target_compile_options(cudalab_emulator_options INTERFACE
    -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno -fno-trapping-math -fno-strict-aliasing)
target_link_libraries(cudalab_emulator_options INTERFACE Threads::Threads)

function(cudalab_emulator_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;NEEDS;FLAGS")
    list(TRANSFORM arg_FOLDERS APPEND "/*.cpp")
    file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC cudalab_emulator_options ${arg_NEEDS})
    target_compile_options(${name} PRIVATE ${arg_FLAGS})
endfunction()

function(cudalab_emulator_test name folder library)
    file(GLOB sources CONFIGURE_DEPENDS tests/${folder}/*.cpp)
    if(BUILD_TESTING AND sources)
        add_executable(${name} ${sources})
        target_link_libraries(${name} PRIVATE ${library} GTest::gtest_main)
        target_compile_options(${name} PRIVATE -O0)
        add_test(NAME ${name} COMMAND ${name})
    endif()
endfunction()

cudalab_emulator_library(cudalab_core FOLDERS base ptx memory model)
cudalab_emulator_test(ptx_test ptx cudalab_core)
cudalab_emulator_test(memory_test memory cudalab_core)
