add_library(texture_fixture OBJECT images.c ../api/fixture.c)
target_link_libraries(texture_fixture PUBLIC anycl_api PkgConfig::CMOCKA m)

foreach(name formats moves faults)
  add_executable(test_texture_${name} test_${name}.c)
  target_link_libraries(test_texture_${name} PRIVATE texture_fixture anycl_api)
endforeach()
target_sources(test_texture_faults PRIVATE ../vulkan/mock_vulkan.c)

# The arguments after the device are the test's environment.
function(add_texture_test name program device)
  add_test(NAME textures.${name} COMMAND test_texture_${program})
  set(environment ANYCL_CACHE=off ANYCL_FALLBACK=off ANYCL_DEVICES=${device},cpu ${ARGN})
  set_tests_properties(textures.${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
endfunction()

foreach(device vulkan gles3)
  add_texture_test(formats.${device} formats ${device} ANYCL_TEXTURES=always ANYCL_JIT=off)
  add_texture_test(moves.${device} moves ${device})
endforeach()
add_texture_test(faults faults vulkan ANYCL_TEXTURES=always ANYCL_JIT=off)
validate_vulkan(textures.formats.vulkan textures.moves.vulkan)
