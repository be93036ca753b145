#include "compiler/codegen/machine/debug/unwind.h"

#include "compiler/codegen/machine/debug/bytes.h"

enum {
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_REMEMBER_STATE = 0x0A,
    CFA_RESTORE_STATE = 0x0B,
    CFA_DEF_CFA = 0x0C,
    CFA_DEF_CFA_EXPRESSION = 0x0F,
    CFA_OFFSET = 0x80,
};

static Text *begin_rule(Assembler *assembler, unsigned rule)
{
    Text *out = &assembler->unwinding;
    out->arena = assembler->code.arena;
    if (code_offset(assembler) > assembler->unwound_offset) {
        put_number(out, CFA_ADVANCE_LOC4, 1);
        put_number(out, code_offset(assembler) - assembler->unwound_offset, 4);
        assembler->unwound_offset = code_offset(assembler);
    }
    put_number(out, rule, 1);
    return out;
}

void unwind_base(Assembler *assembler, unsigned number, uint32_t offset)
{
    Text *out = begin_rule(assembler, CFA_DEF_CFA);
    put_uleb(out, number);
    put_uleb(out, offset);
}

void unwind_stored_base(Assembler *assembler, unsigned number, uint32_t displacement,
                        uint32_t offset)
{
    Text *out = begin_rule(assembler, CFA_DEF_CFA_EXPRESSION);
    size_t start = out->length;
    put_number(out, 0, 1);
    put_number(out, OP_BREG0 + number, 1);
    put_sleb(out, displacement);
    put_number(out, OP_DEREF | OP_PLUS_UCONST << 8, 2);
    put_uleb(out, offset);
    set_number(out, start, out->length - start - 1, 1);
}

void unwind_saved(Assembler *assembler, unsigned number, uint32_t depth)
{
    put_uleb(begin_rule(assembler, CFA_OFFSET | number), depth);
}

void unwind_remember(Assembler *assembler)
{
    begin_rule(assembler, CFA_REMEMBER_STATE);
}

void unwind_restore(Assembler *assembler)
{
    begin_rule(assembler, CFA_RESTORE_STATE);
}
