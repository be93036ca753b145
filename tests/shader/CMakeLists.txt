add_executable(test_shader_printers test_printers.c ../gles3/compile_file.c)
target_link_libraries(test_shader_printers PRIVATE anycl_devices)
file(GLOB kernel_files CONFIGURE_DEPENDS ../kernels/*.cl ../gles3/tactics.cl)
foreach(language glsl spirv)
  add_test(NAME shader.${language} COMMAND test_shader_printers ${language} ${kernel_files})
endforeach()
set_tests_properties(shader.spirv PROPERTIES LABELS unsanitized) # its time goes to other programs

set(environment OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/anycl.icd ANYCL_CACHE=off ANYCL_FALLBACK=off)

add_executable(test_shader_races test_races.c)
target_link_libraries(test_shader_races PRIVATE OpenCL PkgConfig::CMOCKA)
add_test(NAME shader.races COMMAND test_shader_races)
set_tests_properties(shader.races PROPERTIES SKIP_RETURN_CODE 77
                     ENVIRONMENT "${environment};ANYCL_DEVICES=gles3")

# LP_NUM_THREADS gives llvmpipe threads of its own on a machine with one core.
add_library(truncating_gpu MODULE truncating_gpu.c)
target_link_libraries(truncating_gpu PRIVATE m ${CMAKE_DL_LIBS})
list(APPEND environment LD_PRELOAD=$<TARGET_FILE:truncating_gpu> LIBGL_ALWAYS_SOFTWARE=1
     LP_NUM_THREADS=2)
foreach(device gles3 gles2)
  add_test(NAME shader.truncating.${device}
           COMMAND run_kernels ${CMAKE_CURRENT_SOURCE_DIR}/truncating.cl)
  set_tests_properties(shader.truncating.${device} PROPERTIES SKIP_RETURN_CODE 77 LABELS unsanitized
                       ENVIRONMENT "${environment};ANYCL_DEVICES=${device}")
endforeach()
