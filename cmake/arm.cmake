# What the driver's own code needs of the C compiler on Arm.
include(CheckCSourceCompiles)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm)" AND CMAKE_SIZEOF_VOID_P EQUAL 4)
  # Raspberry Pi OS compiles for plain ARMv6, which has no 64-bit atomics. Every Pi is ARMv6K or
  # later, which has them. GCC names the floating-point unit with the architecture; Clang does not.
  check_c_source_compiles([[
    #if __ARM_ARCH != 6 || __ARM_FEATURE_LDREX & 8
    #error
    #endif
    int main(void) { return 0; }]] ANYCL_IS_PLAIN_ARMV6)
  if(ANYCL_IS_PLAIN_ARMV6)
    add_compile_options(-march=armv6k$<$<C_COMPILER_ID:GNU>:+fp> -marm)
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  # Not every toolchain works around the Cortex-A53's errata by default.
  add_compile_options(-mfix-cortex-a53-835769)
  add_link_options(LINKER:--fix-cortex-a53-843419)
endif()
