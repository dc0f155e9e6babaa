add_library(cudalab_common INTERFACE)
target_include_directories(cudalab_common INTERFACE include)
target_compile_features(cudalab_common INTERFACE cxx_std_17)

if(BUILD_TESTING)
    add_executable(files_test tests/files_test.cpp)
    target_link_libraries(files_test PRIVATE cudalab_common GTest::gtest_main)
    target_compile_options(files_test PRIVATE -O0)
    add_test(NAME files_test COMMAND files_test)

    # These tests launch kernels, so `cudalab run` builds them and gives them a GPU or the emulator.
    set(gtest $<TARGET_FILE:GTest::gtest_main> $<TARGET_FILE:GTest::gtest>)
    set(gtest_folders $<TARGET_PROPERTY:GTest::gtest,INTERFACE_INCLUDE_DIRECTORIES>)
    add_test(NAME common_test COMMAND_EXPAND_LISTS COMMAND
        ${PROJECT_SOURCE_DIR}/cudalab run ${CMAKE_CURRENT_SOURCE_DIR}/tests/common_test.cu ${gtest}
        "-I$<JOIN:${gtest_folders},;-I>")
    set_tests_properties(common_test PROPERTIES ENVIRONMENT CUDALAB_NATIVE=${PROJECT_BINARY_DIR}/native)
endif()
