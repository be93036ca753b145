# Plain OpenCL programs: they run on any driver. So does the solver, which some of them use.
find_package(OpenCL REQUIRED)
find_package(PNG REQUIRED)

add_library(example_common STATIC common.c)
target_include_directories(example_common PUBLIC .)
target_compile_definitions(example_common PUBLIC CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(example_common PUBLIC anycl_solver_static)

add_library(example_picture STATIC picture.c)
target_link_libraries(example_picture PUBLIC example_common PNG::PNG)

set(installed_folder ${CMAKE_INSTALL_LIBEXECDIR}/anycl/examples)

function(anycl_example name)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE example_common ${ARGN})
  anycl_embed_text(${name} ${name}.inc ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cl)
  install(TARGETS ${name} DESTINATION ${installed_folder})
endfunction()

anycl_example(bitonic_sort)
anycl_example(histogram)
anycl_example(matrix_product)
anycl_example(nbody)
anycl_example(radix_sort)
anycl_example(sobel example_picture)
anycl_example(sparse_product)
anycl_example(optical_flow example_picture)
add_executable(elastic_beam elastic_beam.c)
target_link_libraries(elastic_beam PRIVATE example_picture)
install(TARGETS elastic_beam DESTINATION ${installed_folder})
target_sources(optical_flow PRIVATE flow/planes.c flow/variational.c)

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_executable(poisson_on_ranks mpi/poisson_on_ranks.c)
  target_link_libraries(poisson_on_ranks PRIVATE example_common MPI::MPI_C)
endif()
