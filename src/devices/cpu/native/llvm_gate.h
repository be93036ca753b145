// Exit destroys LLVM's static objects, which would crash a thread that is still compiling. LLVM
// cannot be cancelled and may take minutes, so exit stops that thread where it stands.
#pragma once

#include <stdbool.h>

// For one thread at a time, around its use of LLVM. False once the gate is closed. `function` is
// any of libLLVM's. It is NULL while the library is being loaded, which cannot be interrupted.
bool llvm_gate_enter(void (*function)(void));
void llvm_gate_leave(void);

// None of LLVM's code runs for us after this. True if a thread had to be stopped for good.
bool llvm_gate_close(void);
