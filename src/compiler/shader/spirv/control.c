// Blocks and barriers. The IR's `if` and `loop` are SPIR-V's selection and loop constructs, and
// its phis and results are all OpPhi.
#include "compiler/shader/spirv/printer.h"

// A loop that is being printed.
typedef struct Loop {
    uint32_t merge;
    SpirvWords exits; // the label of the block that ends in each
} Loop;

static void print_block(SpirvPrinter *printer, const IrBlock *block, Loop *loop);

static void emit(SpirvPrinter *printer, SpvOp op, Operands operands)
{
    spirv_emit(printer->module, SECTION_CODE, op, operands);
}

void spirv_begin_block(SpirvPrinter *printer, uint32_t label)
{
    emit(printer, SpvOpLabel, OPERANDS(label));
    printer->label = label;
}

// Operand i comes from the block `labels[i]`.
static void print_phi(SpirvPrinter *printer, const IrInstr *phi, const uint32_t *labels)
{
    uint32_t type = spirv_type(printer, phi->type);
    size_t start =
        spirv_emit(printer->module, SECTION_CODE, phi->operand_count ? SpvOpPhi : SpvOpUndef,
                   OPERANDS(type, spirv_value(printer, phi)));
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        spirv_append(printer->module, SECTION_CODE, start,
                     OPERANDS(spirv_value(printer, phi->operands[i]), labels[i]));
    }
}

// An empty `else` gets no block. SwiftShader's time doubles with each `if` in a loop that has both.
static void print_if(SpirvPrinter *printer, const IrInstr *instr)
{
    bool has_else = instr->blocks[IR_ELSE].first != NULL;
    uint32_t merge = spirv_new_id(printer->module);
    uint32_t labels[2] = {spirv_new_id(printer->module), printer->label};
    if (has_else) {
        labels[IR_ELSE] = spirv_new_id(printer->module);
    }
    emit(printer, SpvOpSelectionMerge, OPERANDS(merge, SpvSelectionControlMaskNone));
    emit(printer, SpvOpBranchConditional,
         OPERANDS(spirv_value(printer, instr->operands[0]), labels[IR_THEN],
                  has_else ? labels[IR_ELSE] : merge));
    for (unsigned way = 0; way < 1U + has_else; way++) {
        spirv_begin_block(printer, labels[way]);
        print_block(printer, &instr->blocks[way], NULL);
        emit(printer, SpvOpBranch, OPERANDS(merge));
        labels[way] = printer->label;
    }
    spirv_begin_block(printer, merge);
    for (const IrInstr *result = instr->blocks[IR_RESULTS].first; result; result = result->next) {
        print_phi(printer, result, labels);
    }
}

static void print_loop_results(SpirvPrinter *printer, const IrInstr *instr, const Loop *loop)
{
    const IrInstr *first = instr->blocks[IR_RESULTS].first;
    for (const IrInstr *result = first; result; result = result->next) {
        if (!outlives_loop(result)) {
            print_phi(printer, result, loop->exits.items);
        }
    }
    for (const IrInstr *result = first; result; result = result->next) {
        if (outlives_loop(result)) {
            spirv_define(printer, result, SpvOpCopyObject, spirv_type(printer, result->type),
                         OPERANDS(spirv_value(printer, result->operands[0])));
        }
    }
}

static void print_loop(SpirvPrinter *printer, const IrInstr *instr)
{
    uint32_t header = spirv_new_id(printer->module);
    uint32_t body = spirv_new_id(printer->module);
    uint32_t latch = spirv_new_id(printer->module);
    Loop loop = {.merge = spirv_new_id(printer->module)};
    const uint32_t entrances[] = {printer->label, latch};
    emit(printer, SpvOpBranch, OPERANDS(header));

    spirv_begin_block(printer, header);
    for (const IrInstr *phi = instr->blocks[IR_PHIS].first; phi; phi = phi->next) {
        print_phi(printer, phi, entrances);
    }
    emit(printer, SpvOpLoopMerge, OPERANDS(loop.merge, latch, SpvLoopControlMaskNone));
    emit(printer, SpvOpBranch, OPERANDS(body));

    spirv_begin_block(printer, body);
    print_block(printer, &instr->blocks[IR_BODY], &loop);
    emit(printer, SpvOpBranch, OPERANDS(latch));
    spirv_begin_block(printer, latch);
    emit(printer, SpvOpBranch, OPERANDS(header));

    spirv_begin_block(printer, loop.merge);
    print_loop_results(printer, instr, &loop);
}

static void print_exit(SpirvPrinter *printer, const IrInstr *exit, Loop *loop)
{
    uint32_t rest = spirv_new_id(printer->module);
    emit(printer, SpvOpBranchConditional,
         OPERANDS(spirv_value(printer, exit->operands[0]), loop->merge, rest));
    ARRAY_PUSH(printer->module->arena, &loop->exits, printer->label);
    spirv_begin_block(printer, rest);
}

// As in GLSL, each orders local memory, and one of a sub-group all memory.
static void print_barrier(SpirvPrinter *printer, const IrInstr *instr)
{
    SpirvModule *module = printer->module;
    bool is_global = instr->fences & IR_FENCE_GLOBAL || instr->op == IR_SUB_GROUP_BARRIER;
    uint32_t semantics = spirv_word(
        module, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask |
                    (is_global ? SpvMemorySemanticsUniformMemoryMask : 0));
    if (instr->op == IR_FENCE) {
        uint32_t scope = spirv_word(module, is_global ? SpvScopeDevice : SpvScopeWorkgroup);
        emit(printer, SpvOpMemoryBarrier, OPERANDS(scope, semantics));
        return;
    }
    if (instr->op == IR_SUB_GROUP_BARRIER) {
        spirv_require(module, SpvCapabilityGroupNonUniform, NULL);
    }
    uint32_t scope =
        spirv_word(module, instr->op == IR_BARRIER ? SpvScopeWorkgroup : SpvScopeSubgroup);
    emit(printer, SpvOpControlBarrier, OPERANDS(scope, scope, semantics));
}

// `loop` is the one whose body this block is, if any.
static void print_block(SpirvPrinter *printer, const IrBlock *block, Loop *loop)
{
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        if (instr->op == IR_IF) {
            print_if(printer, instr);
        } else if (instr->op == IR_LOOP) {
            print_loop(printer, instr);
        } else if (instr->op == IR_EXIT && loop) {
            print_exit(printer, instr, loop);
        } else if (instr->op == IR_BARRIER || instr->op == IR_SUB_GROUP_BARRIER ||
                   instr->op == IR_FENCE) {
            print_barrier(printer, instr);
        } else if (ir_is_access(instr)) {
            spirv_print_access(printer, instr);
        } else if (ir_ops[instr->op].rule == IR_RULE_TEXTURE) {
            spirv_print_texture_op(printer, instr);
        } else if (instr->type != IR_POINTER) {
            spirv_print_value(printer, instr);
        }
    }
}

void spirv_print_body(SpirvPrinter *printer)
{
    print_block(printer, &printer->shader->function->body, NULL);
}
