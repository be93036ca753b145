// Makes a driver keep the order of accesses that invocations use to talk to each other.
#include "compiler/shader/finishing.h"

// NVIDIA's driver reads a word anew for each use of the loaded value, which breaks a loop that
// retries a compare-and-exchange. It cannot repeat an atomic.
static IrInstr *make_atomic(IrBuilder *builder, IrInstr *load, const void *context)
{
    const uint32_t *bindings = context;
    if (load->op != IR_LOAD || load->type != IR_I32) {
        return NULL;
    }
    uint32_t array = array_of_access(load);
    if (array >= SHADER_BINDING_LIMIT || !(load->is_volatile || *bindings & 1U << array)) {
        return NULL;
    }
    return build_word_atomic(builder, IR_ATOMIC_LOAD, load->space, load->operands[0],
                             ir_int(builder, IR_I32, 0), NULL);
}

void pass_make_loads_atomic(IrFunction *function, uint32_t bindings)
{
    ir_rewrite(function, make_atomic, &bindings);
}

static bool needs_fence(const ShaderContext *context, const IrInstr *access, bool follows_store)
{
    if (access->op == IR_ATOMIC) {
        return follows_store && needs_workaround(context, SHADER_FENCE_BEFORE_ATOMICS);
    }
    return access->is_volatile && access->space == IR_LOCAL; // it cannot be declared volatile
}

// Every barrier orders local memory, if there is any.
static uint32_t least_fences(const IrFunction *function, const ShaderContext *context)
{
    for (size_t i = 0; i < function->variables.count; i++) {
        if (function->variables.items[i]->space == IR_LOCAL) {
            return is_guaranteed(context, SHADER_BARRIER_ORDERS_SHARED) ? 0 : IR_FENCE_LOCAL;
        }
    }
    return 0;
}

// Bindings have a bit each, and variables share the rest.
static uint64_t array_bit(uint32_t array)
{
    uint32_t shared_bit = SHADER_BINDING_LIMIT + array % (64 - SHADER_BINDING_LIMIT);
    return (uint64_t)1 << (array < SHADER_BINDING_LIMIT ? array : shared_bit);
}

// `stored` has the arrays that were stored to on the way, since the last barrier that all reach.
// Returns the same for the block's end.
static uint64_t fence_block(IrFunction *function, const ShaderContext *context, IrBlock *block,
                            uint64_t stored, bool is_in_loop)
{
    for (IrInstr *instr = block->first; instr; instr = instr->next) {
        if (instr->op == IR_LOOP) {
            stored = fence_block(function, context, &instr->blocks[IR_BODY], stored, true);
        } else if (instr->op == IR_IF) {
            uint64_t then =
                fence_block(function, context, &instr->blocks[IR_THEN], stored, is_in_loop);
            stored = then | fence_block(function, context, &instr->blocks[IR_ELSE],
                                        is_in_loop ? then : stored, is_in_loop);
        } else if (instr->op == IR_BARRIER) {
            instr->fences = (instr->fences & IR_FENCE_GLOBAL) | least_fences(function, context);
            stored = block->owner ? stored : 0;
        } else if (ir_is_access(instr)) {
            uint32_t array = array_of_access(instr);
            if (needs_fence(context, instr, (stored & array_bit(array)) != 0)) {
                IrBuilder builder = ir_builder_before(function, instr);
                ir_barrier(&builder, IR_FENCE,
                           array < SHADER_BINDING_LIMIT ? IR_FENCE_GLOBAL : IR_FENCE_LOCAL);
            }
            stored |= instr->type == IR_VOID ? array_bit(array) : 0;
        }
    }
    return stored;
}

void pass_place_fences(IrFunction *function, const ShaderContext *context)
{
    fence_block(function, context, &function->body, 0, false);
}

// Lavapipe 22 takes a fence for a barrier, and loses invocations that pass more of them than others
// do. Volatile accesses keep their order too, and its atomics are the processor's ordered ones.
void pass_omit_fences(IrFunction *function)
{
    if (!ir_contains(&function->body, IR_FENCE)) {
        return;
    }
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if (instr->op == IR_FENCE) {
            ir_remove(instr);
        } else if (ir_is_access(instr) && instr->op != IR_ATOMIC && instr->space != IR_PRIVATE) {
            instr->is_volatile = true;
        }
    }
}
