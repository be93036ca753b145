#include "compiler/ir/clone.h"

IrCloner ir_cloner(Arena *scratch, IrFunction *target, const IrFunction *source)
{
    return (IrCloner){
        .target = target,
        .values = ARENA_ARRAY(scratch, IrInstr *, source->id_count),
    };
}

IrInstr *ir_cloned(const IrCloner *cloner, IrInstr *value)
{
    if (ir_is_constant(value)) {
        return ir_constant(cloner->target, value->type, value->bits);
    }
    return cloner->values[value->id] ? cloner->values[value->id] : value;
}

static void clone_blocks(IrCloner *cloner, const IrBuilder *outer, IrInstr *copy,
                         const IrInstr *control)
{
    for (int i = 0; i < IR_BLOCK_COUNT; i++) {
        IrBuilder inner = ir_builder_in(outer, copy, i);
        ir_clone_block(cloner, &inner, &control->blocks[i]);
    }
    if (control->op != IR_LOOP) {
        return;
    }
    const IrBlock *phis = &control->blocks[IR_PHIS];
    for (const IrInstr *value = phis->first; value; value = value->next) {
        cloner->values[value->id]->operands[1] = ir_cloned(cloner, value->operands[1]);
    }
}

IrInstr *ir_clone_shallow(const IrCloner *cloner, IrBuilder *builder, const IrInstr *instr)
{
    IrInstr *copy = ir_build(builder, instr->op, instr->type, instr->operand_count, NULL);
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        copy->operands[i] = ir_cloned(cloner, instr->operands[i]);
    }
    copy->space = instr->space;
    copy->is_volatile = instr->is_volatile;
    copy->alignment = instr->alignment;
    copy->fields = instr->fields;
    if (instr->location.line) {
        copy->location = instr->location;
    }
    if (instr->op == IR_ADDRESS && cloner->map_variable) {
        copy->variable = cloner->map_variable(cloner->context, instr->variable);
    }
    if (instr->op == IR_CALL && cloner->map_callee) {
        copy->callee = cloner->map_callee(cloner->context, instr->callee);
    }
    return copy;
}

IrInstr *ir_clone_instr(IrCloner *cloner, IrBuilder *builder, const IrInstr *instr)
{
    IrInstr *copy = ir_clone_shallow(cloner, builder, instr);
    cloner->values[instr->id] = copy;
    if (instr->blocks) {
        clone_blocks(cloner, builder, copy, instr);
    }
    return copy;
}

void ir_clone_block(IrCloner *cloner, IrBuilder *builder, const IrBlock *block)
{
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        ir_clone_instr(cloner, builder, instr);
    }
}

static IrVariable *find_or_copy(IrVariableImporter *importer, const IrVariable *variable)
{
    IrVariable *copy = map_get(&importer->copies, &variable, sizeof variable);
    if (copy) {
        return copy;
    }
    Arena *arena = importer->target->arena;
    copy = ir_variable_create(importer->target, variable->name, variable->space, variable->size,
                              variable->alignment);
    copy->offset = variable->offset;
    map_put(arena, &importer->copies, &variable, sizeof variable, copy);
    if (variable->space == IR_GLOBAL) {
        return copy; // what it starts with is no concern of a kernel
    }
    if (variable->contents) {
        copy->contents = arena_copy(arena, variable->contents, variable->size);
    }
    for (size_t i = 0; i < variable->relocations.count; i++) {
        ARRAY_PUSH(arena, &copy->relocations, variable->relocations.items[i]);
    }
    return copy;
}

IrVariable *ir_import_variable(void *importer, IrVariable *variable)
{
    const IrVariableList *variables = &((IrVariableImporter *)importer)->target->variables;
    size_t first_new = variables->count;
    IrVariable *copy = find_or_copy(importer, variable);
    // The list grows as this goes, so a long chain of constants takes no stack.
    for (size_t i = first_new; i < variables->count; i++) {
        IrVariable *added = variables->items[i];
        for (size_t k = 0; k < added->relocations.count; k++) {
            IrRelocation *relocation = &added->relocations.items[k];
            relocation->target = find_or_copy(importer, relocation->target);
        }
    }
    return copy;
}

IrFunction *ir_function_create_like(Arena *arena, const IrFunction *source)
{
    IrFunction *function = ir_function_create(arena, source->name, source->pointer_int);
    function->return_type = source->return_type;
    function->is_defined = source->is_defined;
    for (size_t i = 0; i < source->parameters.count; i++) {
        ARRAY_PUSH(arena, &function->parameters, source->parameters.items[i]);
    }
    return function;
}

IrFunction *ir_clone_function(Arena *arena, const IrFunction *source)
{
    IrFunction *function = ir_function_create_like(arena, source);
    IrVariableImporter importer = {.target = function};
    for (size_t i = 0; i < source->variables.count; i++) {
        ir_import_variable(&importer, source->variables.items[i]);
    }
    Arena *scratch = arena_create_scratch(arena);
    IrCloner cloner = ir_cloner(scratch, function, source);
    cloner.map_variable = ir_import_variable;
    cloner.context = &importer;
    IrBuilder builder = ir_builder_at_end(function, &function->body);
    ir_clone_block(&cloner, &builder, &source->body);
    arena_destroy(scratch);
    return function;
}
