# Finds the headers that the driver needs beside the C library's: Khronos' and xxHash.
#
# They are the same for every target, so a cross build may borrow the build machine's. Their folder
# also holds that machine's C library, so the compiler is shown only links to them.

set(borrowed ${PROJECT_BINARY_DIR}/borrowed-headers)
foreach(header CL/cl.h EGL/egl.h GLES2/gl2ext.h GLES3/gl31.h KHR/khrplatform.h
               spirv/unified1/spirv.h vulkan/vulkan_core.h xxhash.h)
  string(REGEX MATCH "^[^/]+" entry ${header})
  string(REGEX MATCH "^[^.]+" name ${entry})
  string(TOUPPER ANYCL_${name}_INCLUDE_DIR folder)
  find_path(${folder} ${header} PATHS /usr/include /usr/local/include CMAKE_FIND_ROOT_PATH_BOTH
            DOC "The folder that holds ${header}")
  if(NOT ${folder})
    message(FATAL_ERROR "There is no ${header}. `scripts/packages build` installs or names what the "
                        "build needs; on Debian and Ubuntu the libraries are ocl-icd-opencl-dev "
                        "libegl-dev libgles-dev libvulkan-dev spirv-headers libxxhash-dev "
                        "libjansson-dev libarchive-dev zlib1g-dev libpng-dev.")
  endif()
  if(NOT ${folder} IN_LIST CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES)
    file(MAKE_DIRECTORY ${borrowed})
    file(CREATE_LINK ${${folder}}/${entry} ${borrowed}/${entry} SYMBOLIC)
    include_directories(SYSTEM ${borrowed})
  endif()
endforeach()

# Newer Vulkan headers include these, which lie beside them.
if(EXISTS ${borrowed}/vulkan AND EXISTS ${ANYCL_VULKAN_INCLUDE_DIR}/vk_video)
  file(CREATE_LINK ${ANYCL_VULKAN_INCLUDE_DIR}/vk_video ${borrowed}/vk_video SYMBOLIC)
endif()
