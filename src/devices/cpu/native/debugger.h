// Tells gdb and lldb of loaded code, through gdb's interface for JIT compilers.
#pragma once

#include "compiler/codegen/machine/debug/description.h"

typedef struct DebuggerEntry DebuggerEntry;

// Copies what it needs. NULL if there is nothing to tell, or no memory.
DebuggerEntry *debugger_announce(const CodeDescription *description, uintptr_t entry_point);
void debugger_withdraw(DebuggerEntry *entry); // accepts NULL
