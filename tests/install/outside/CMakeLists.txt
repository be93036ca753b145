# A project that knows AnyCL only as an installed package.
cmake_minimum_required(VERSION 3.21)
project(Outside LANGUAGES C)

find_package(AnyCL 0.1 REQUIRED COMPONENTS solver)

add_executable(solve solve.c)
target_link_libraries(solve PRIVATE AnyCL::solver)

foreach(form driver static standalone)
  add_executable(square_${form} square.c)
  target_link_libraries(square_${form} PRIVATE AnyCL::${form})
endforeach()
