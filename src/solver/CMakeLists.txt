# The solver is an ordinary OpenCL client: it links the ICD loader, and no part of the driver.
find_package(OpenCL REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(anycl_solver STATIC ${sources})
set_target_properties(anycl_solver PROPERTIES OUTPUT_NAME anycl-solver
                                              ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(anycl_solver PUBLIC ${PROJECT_SOURCE_DIR}/include
                                        PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(anycl_solver PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(anycl_solver PUBLIC OpenCL::OpenCL m)
anycl_embed_text(anycl_solver solver_kernels.inc ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl)
