# The probe is an ordinary OpenCL client, and leaves the cl* functions to whatever links it.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(anycl_probe STATIC ${sources})
target_compile_definitions(anycl_probe PUBLIC CL_USE_DEPRECATED_OPENCL_1_1_APIS
                                              CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(anycl_probe PUBLIC anycl_profile)

file(GLOB kernels CONFIGURE_DEPENDS *.cl)
foreach(kernel ${kernels})
  get_filename_component(name ${kernel} NAME_WE)
  anycl_embed_text(anycl_probe ${name}.inc ${kernel})
endforeach()
