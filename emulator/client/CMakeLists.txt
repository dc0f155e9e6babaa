# libcudart.so.13. It spends its time waiting for the device, so it is optimised only as far as builds quickly.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB ordered CONFIGURE_DEPENDS ordered/*.cpp)

add_library(cudalab_client SHARED ${sources} ${ordered})
add_library(cudalab_client_per_thread OBJECT ${ordered})
target_compile_definitions(cudalab_client_per_thread PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
foreach(target cudalab_client cudalab_client_per_thread)
    target_link_libraries(${target} PRIVATE cudalab_protocol)
    target_compile_options(${target} PRIVATE -O1)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endforeach()
# These define functions that the headers declare otherwise.
set_source_files_properties(file_calls.cpp host_heap.cpp unimplemented.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fno-builtin)

target_link_libraries(cudalab_client PRIVATE cudalab_client_per_thread ${CMAKE_DL_LIBS})
# -Wl would split the path at a comma.
target_link_options(cudalab_client PRIVATE -Xlinker "--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libcudart.map")
set_target_properties(cudalab_client PROPERTIES OUTPUT_NAME cudart SUFFIX .so.13)
cudalab_ship(cudalab_client)
