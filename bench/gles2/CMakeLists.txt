add_executable(bench_gles2 EXCLUDE_FROM_ALL main.c by_hand.c)
target_link_libraries(bench_gles2 PRIVATE anycl_api)
