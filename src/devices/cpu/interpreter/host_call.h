// How an interpreted kernel calls its host. Each `call` that is left in the function becomes one
// call of a HostFunction for a whole batch. The emulator makes its checks that way.
#pragma once

#include "devices/cpu/interpreter/interpreter.h"

enum {
    BLOCK_LANES = 32,
    MAX_BLOCKS = INTERPRETER_MAX_GROUP_SIZE / BLOCK_LANES,
    HOST_CALL_OPERAND_LIMIT = 4,
};

typedef struct LaneSet {
    uint32_t blocks;            // a bit for each word that is not zero; only masks keep it
    uint32_t words[MAX_BLOCKS]; // a bit for each lane
} LaneSet;

// Operands and the result are arrays by lane: of 64 bits for a type of that size, and otherwise of
// 32 bits, zero-extended. None may be a bool.
typedef struct HostCall {
    uint32_t callee;      // its id
    const LaneSet *lanes; // that make the call
    const void *operands[HOST_CALL_OPERAND_LIMIT];
    void *result;
} HostCall;

typedef void HostFunction(void *host, const HostCall *call);

// Call this after interpreter_begin, and before running a program that has calls.
void interpreter_set_host(const GroupContext *context, HostFunction *function, void *host);

// What the interpreter does for an `atomic` at an aligned address that other threads may see.
// Returns the old value.
uint64_t interpreter_update_shared(void *address, IrAtomic kind, size_t size,
                                   const uint64_t *operands);
