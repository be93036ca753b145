# Any Linux with glibc 2.17 or later. scripts/portable sets up the folder that this reads, with Zig as
# the C compiler and static libraries, and names the processor.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR $ENV{ANYCL_PORTABLE_PROCESSOR})
set(tools $ENV{ANYCL_PORTABLE_FOLDER})
set(CMAKE_C_COMPILER ${tools}/cc)
set(CMAKE_LIBRARY_ARCHITECTURE $ENV{ANYCL_PORTABLE_TRIPLE})
foreach(tool ar ld objcopy ranlib strip)
  string(TOUPPER ${tool} name)
  string(REGEX REPLACE ^LD$ LINKER name ${name})
  find_program(CMAKE_${name} ${CMAKE_LIBRARY_ARCHITECTURE}-${tool} REQUIRED)
endforeach()

set(CMAKE_FIND_ROOT_PATH ${tools}/root)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(ENV{PKG_CONFIG_LIBDIR} ${tools}/root/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/pkgconfig)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${tools}/root)
set(ANYCL_PORTABLE ON)
set(CMAKE_C_STANDARD_LIBRARIES_INIT "$ENV{ANYCL_PORTABLE_LIBRARIES}") # what libarchive and libpng need
set(OpenCL_INCLUDE_DIR ${CMAKE_BINARY_DIR}/borrowed-headers CACHE PATH "See headers.cmake")
# Debian's ICD loader needs a newer glibc, but is only linked against.
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,--allow-shlib-undefined)
