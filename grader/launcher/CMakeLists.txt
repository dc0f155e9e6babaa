# It starts before every confined process, so it loads no library but libc.
add_executable(cudalab-confine confine.cpp main.cpp usage.cpp warden.cpp)
target_compile_features(cudalab-confine PRIVATE cxx_std_20)
target_compile_options(cudalab-confine PRIVATE -Wall -Wextra -O1 -fno-exceptions)
target_link_options(cudalab-confine PRIVATE -Wl,--as-needed)
set_target_properties(cudalab-confine PROPERTIES UNITY_BUILD ON)
cudalab_ship(cudalab-confine)

add_library(cudalab-thread-names SHARED thread_names.cpp)
target_compile_options(cudalab-thread-names PRIVATE -Wall -Wextra -O1 -fno-exceptions)
target_link_options(cudalab-thread-names PRIVATE -Wl,--as-needed)
target_link_libraries(cudalab-thread-names PRIVATE ${CMAKE_DL_LIBS})
cudalab_ship(cudalab-thread-names)
