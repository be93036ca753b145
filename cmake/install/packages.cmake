# `cpack` makes a .deb and a tarball.

# dpkg's tools describe only programs for this machine.
if(CMAKE_CROSSCOMPILING)
  set(CPACK_GENERATOR TGZ)
else()
  set(CPACK_GENERATOR TGZ DEB)
endif()
set(CPACK_PACKAGE_NAME anycl)
set(CPACK_PACKAGE_FILE_NAME anycl-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
if(ANYCL_DRIVER_ONLY)
  string(REPLACE anycl- anycl_driver- CPACK_PACKAGE_FILE_NAME ${CPACK_PACKAGE_FILE_NAME})
endif()
string(TOLOWER ${CPACK_PACKAGE_FILE_NAME} CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_CONTACT "The AnyCL authors")
set(CPACK_PACKAGE_DESCRIPTION "\
AnyCL is a small driver that runs unmodified OpenCL programs on a CPU's SIMD
units, and on GPUs through Vulkan or OpenGL ES. With it come an emulator of
other devices that checks kernels, a probe and a sparse solver.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/by_format.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The driver opens these if they are there.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "libvulkan1, libegl1, libgles2, libllvm19 | libllvm18 | libllvm17 | libllvm16 | libllvm15")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clinfo, ocl-icd-opencl-dev")

include(CPack)
