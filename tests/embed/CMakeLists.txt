# An application with the static library inside it. Each case needs a process, since what it chooses
# is fixed once the devices are known.
pkg_check_modules(EGL REQUIRED IMPORTED_TARGET egl)

add_executable(test_embed test_embed.c lender.c ../api/fixture.c)
target_compile_definitions(test_embed PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(test_embed PRIVATE anycl_static PkgConfig::EGL PkgConfig::CMOCKA)
target_link_options(test_embed PRIVATE LINKER:--wrap=dlopen)

foreach(case log cache_folder no_cache lent_gles3 lent_gles2 no_context not_current lacks_function)
  add_test(NAME embed.${case} COMMAND test_embed ${case})
  set_tests_properties(embed.${case} PROPERTIES TIMEOUT 120
    ENVIRONMENT "ANYCL_JIT=off;ANYCL_FALLBACK=off;ANYCL_CACHE=off;ANYCL_DEVICES=cpu")
endforeach()
