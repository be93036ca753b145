// libLLVM, 15 or later, opened at run time. Only one thread at a time may call these.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "devices/cpu/native/instruction_set.h"

typedef struct LlvmResult {
    void *object; // from the heap; NULL on failure
    size_t size;
    uint64_t stack_size; // of all its frames together
    char failure[256];
} LlvmResult;

// False if the system has no suitable library. It then never will be looked for again.
bool libllvm_open(void);

// Compiles IR text, which ends in NUL, for the instruction set, or if that is NULL for this very
// processor. If LLVM meets a fatal error, this does not return: it calls `give_up` on the same
// thread, which must not return either.
LlvmResult libllvm_compile(const InstructionSet *set, const char *text, size_t length,
                           const char *passes, void (*give_up)(const char *reason));
