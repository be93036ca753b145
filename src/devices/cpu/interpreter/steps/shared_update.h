// Atomic updates of memory that other threads see.
#pragma once

#include "compiler/ir/evaluate.h"

// An update that changes nothing, as most minima and failed exchanges do, is only a load,
// so the caller must first order earlier accesses with a fence.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define DEFINE_SHARED_UPDATE(name, Word)                                                           \
    static inline Word name(Word *address, IrAtomic kind, const uint64_t *operands)                \
    {                                                                                              \
        if (kind == IR_ATOMIC_ADD) {                                                               \
            return __atomic_fetch_add(address, (Word)operands[0], __ATOMIC_SEQ_CST);               \
        }                                                                                          \
        Word old = __atomic_load_n(address, __ATOMIC_SEQ_CST);                                     \
        Word updated;                                                                              \
        do {                                                                                       \
            updated =                                                                              \
                (Word)ir_evaluate_atomic(kind, ir_integer_type(8 * sizeof(Word)), old, operands);  \
        } while (updated != old &&                                                                 \
                 !__atomic_compare_exchange_n(address, &old, updated, true, __ATOMIC_SEQ_CST,      \
                                              __ATOMIC_SEQ_CST));                                  \
        return old;                                                                                \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_SHARED_UPDATE(update_shared_32, uint32_t)
DEFINE_SHARED_UPDATE(update_shared_64, uint64_t)

// Returns the old value.
static inline uint64_t update_shared(void *address, IrAtomic kind, size_t size,
                                     const uint64_t *operands)
{
    return size == sizeof(uint32_t) ? update_shared_32(address, kind, operands)
                                    : update_shared_64(address, kind, operands);
}
