# The probe alone, to copy to a phone. It needs only the C library there.
add_executable(anycl_standalone_probe main.c search.c ../options.c ../../command.c
               ../../find_device.c ../../opencl/opencl.c)
set_target_properties(anycl_standalone_probe PROPERTIES OUTPUT_NAME anycl-probe
                                                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The archive comes before the shared library, which is then dropped.
find_library(JANSSON_ARCHIVE libjansson.a HINTS ${JANSSON_LIBDIR})
target_link_libraries(anycl_standalone_probe PRIVATE anycl_probe
                      $<$<BOOL:${JANSSON_ARCHIVE}>:${JANSSON_ARCHIVE}>)
target_link_options(anycl_standalone_probe PRIVATE LINKER:--as-needed,--gc-sections)
