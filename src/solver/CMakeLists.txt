# The solver is an ordinary OpenCL client: it links the ICD loader, and no part of the driver.
find_package(OpenCL REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(anycl_solver_objects OBJECT ${sources})
target_include_directories(anycl_solver_objects PUBLIC ${public_headers} PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(anycl_solver_objects PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(anycl_solver_objects PUBLIC OpenCL::OpenCL m)
anycl_embed_text(anycl_solver_objects solver_kernels.inc ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl)

anycl_sealed_archive(anycl_solver anycl-solver anycl_* anycl_solver_objects)
target_include_directories(anycl_solver INTERFACE ${public_headers})
target_link_libraries(anycl_solver INTERFACE OpenCL::OpenCL m)
