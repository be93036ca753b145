"""Our AArch64 code against LLVM's, by counting under qemu. Nothing here is timed."""
