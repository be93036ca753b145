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

add_library(example_flow STATIC flow/files.c flow/flow.c)
target_link_libraries(example_flow PUBLIC example_picture)
anycl_embed_text(example_flow flow.inc ${CMAKE_CURRENT_SOURCE_DIR}/flow/flow.cl)
add_executable(optical_flow optical_flow.c)
target_link_libraries(optical_flow PRIVATE example_flow)

add_executable(elastic_beam elastic_beam.c element.c)
target_link_libraries(elastic_beam PRIVATE example_picture)
install(TARGETS optical_flow elastic_beam DESTINATION ${installed_folder})

# These two need more libraries than the rest of an installation, and so are not part of it.
find_package(PkgConfig REQUIRED)
pkg_check_modules(DISPLAY QUIET IMPORTED_TARGET egl glesv2 x11)
if(DISPLAY_FOUND)
  add_executable(elastic_bridge elastic_bridge.c display/view.c element.c)
  target_link_libraries(elastic_bridge PRIVATE example_picture PkgConfig::DISPLAY)
  target_compile_definitions(elastic_bridge PRIVATE CL_USE_DEPRECATED_OPENCL_1_1_APIS)
  anycl_embed_text(elastic_bridge elastic_bridge.inc ${CMAKE_CURRENT_SOURCE_DIR}/elastic_bridge.cl)
endif()

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_executable(poisson_on_ranks mpi/poisson_on_ranks.c)
  target_link_libraries(poisson_on_ranks PRIVATE example_common MPI::MPI_C)
endif()
