# The solver is an ordinary OpenCL client. Of the driver it uses only the support layer.
find_package(OpenCL REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(anycl_solver_objects OBJECT ${sources})
target_include_directories(anycl_solver_objects PUBLIC ${public_headers})
target_compile_definitions(anycl_solver_objects PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(anycl_solver_objects PUBLIC anycl_support)
anycl_embed_text(anycl_solver_objects solver_kernels.inc
                 ${CMAKE_CURRENT_SOURCE_DIR}/slice_format.h ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl)

anycl_sealed_archive(anycl_solver_static anycl-solver anycl_* anycl_solver_objects anycl_support)
target_include_directories(anycl_solver_static INTERFACE ${public_headers})
target_link_libraries(anycl_solver_static INTERFACE OpenCL::OpenCL Threads::Threads m
                                                    ${CMAKE_DL_LIBS})

add_library(anycl_solver SHARED)
set_target_properties(anycl_solver PROPERTIES OUTPUT_NAME anycl-solver)
target_include_directories(anycl_solver INTERFACE ${public_headers})
target_link_libraries(anycl_solver PRIVATE anycl_solver_objects)
if(SKBUILD)
  # A wheel holds no symbolic links, and cannot count on an ICD loader.
  target_link_libraries(anycl_solver PRIVATE anycl_driver)
  set_target_properties(anycl_solver PROPERTIES INSTALL_RPATH $ORIGIN)
else()
  target_link_libraries(anycl_solver PUBLIC OpenCL::OpenCL m)
  set_target_properties(anycl_solver PROPERTIES SOVERSION 1)
endif()
