# What 32-bit Raspberry Pi OS compiles for by default, with Debian's cross compiler.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR armv6)
set(CMAKE_C_COMPILER arm-linux-gnueabihf-gcc)
set(CMAKE_C_FLAGS_INIT "-march=armv6 -mfpu=vfp -marm")
set(CMAKE_SHARED_LINKER_FLAGS_INIT -Wl,--no-undefined)
# Debian's C library needs ARMv7, so tests run on a Raspberry Pi 2's processor.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-arm -cpu cortex-a7 -L /usr/arm-linux-gnueabihf)
