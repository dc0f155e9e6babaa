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

add_custom_target(emulator_tests)
function(cudalab_emulator_test name folder library)
    file(GLOB sources CONFIGURE_DEPENDS tests/${folder}/*.cpp)
    if(BUILD_TESTING AND sources)
        add_executable(${name} ${sources})
        target_link_libraries(${name} PRIVATE ${library} GTest::gtest_main)
        target_compile_options(${name} PRIVATE -O0)
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES LABELS emulator)
        add_dependencies(emulator_tests ${name})
    endif()
endfunction()

cudalab_emulator_library(cudalab_core FOLDERS base ptx memory model)
cudalab_emulator_test(ptx_test ptx cudalab_core)
cudalab_emulator_test(memory_test memory cudalab_core)

# The code that works on rows is built once for each SIMD width. The device process picks one when it starts.
set(CUDALAB_ENGINE_VARIANTS base)
option(CUDALAB_AVX2 "Build the engine for AVX2 too, on x86-64" ON)
if(CUDALAB_AVX2 AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND CUDALAB_ENGINE_VARIANTS avx2)
    set(flags_avx2 -march=x86-64-v3)
endif()
file(GLOB compiler_sources CONFIGURE_DEPENDS compiler/*.cpp)
add_library(cudalab_compiler OBJECT ${compiler_sources})
target_link_libraries(cudalab_compiler PUBLIC cudalab_core)
target_compile_options(cudalab_compiler PRIVATE -O1)
# Most of a file's compile time goes into the standard headers, so files are compiled together.
set_target_properties(cudalab_compiler PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
file(GLOB engine_sources CONFIGURE_DEPENDS checks/*.cpp engine/*.cpp)
set_source_files_properties(${engine_sources} PROPERTIES UNITY_GROUP engine)
foreach(variant IN LISTS CUDALAB_ENGINE_VARIANTS)
    cudalab_emulator_library(cudalab_engine_${variant}
        FOLDERS isa checks engine NEEDS cudalab_compiler cudalab_core FLAGS ${flags_${variant}})
    set_target_properties(cudalab_engine_${variant} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    cudalab_emulator_test(engine_test_${variant} engine cudalab_engine_${variant})
    cudalab_emulator_test(isa_test_${variant} isa cudalab_engine_${variant})
endforeach()

add_subdirectory(protocol)
add_subdirectory(client)
add_subdirectory(device)
