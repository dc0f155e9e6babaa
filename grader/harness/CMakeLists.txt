# Its CUDA calls stay undefined, so the one library serves both back ends: each program brings its own libcudart.
add_library(cudalab-harness SHARED calls.cpp crashes.cpp device.cpp server.cpp temporary_files.cpp)
target_include_directories(cudalab-harness PRIVATE include)
target_compile_features(cudalab-harness PRIVATE cxx_std_20)
target_compile_options(cudalab-harness PRIVATE -Wall -Wextra -O1)
target_link_libraries(cudalab-harness PRIVATE nlohmann_json::nlohmann_json)
set_target_properties(cudalab-harness PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
cudalab_ship(cudalab-harness)
