// In SPIR-V a work-group's variables belong to the module, and any function may name them. In the
// IR they belong to a function. So each kernel's entry gets those that it reaches, and every
// function below it takes their addresses as further parameters.
#include "compiler/front/spirv/translator.h"

enum {
    DEEPEST_CALL = 256, // beyond what ir_finish_module accepts
    NEED_COST = 256,    // about the bytes that a variable takes, in a function and at a call
};

typedef struct Needs {
    IrVariableList variables; // that the function or its callees name
    Map addresses;            // from each of them to its value in the function
    bool is_begun;
    bool is_known;
} Needs;

typedef struct Placer {
    Translator *translator;
    Needs *needs;     // by function id
    IrFunction *copy; // gives a variable its initial value; NULL until it is needed
} Placer;

static bool is_unplaced(const IrFunction *function, const IrInstr *instr)
{
    return instr->op == IR_ADDRESS && instr->variable->space == IR_LOCAL &&
           !ir_owns_variable(function, instr->variable);
}

static void add_need(Arena *arena, Needs *needs, IrVariable *variable)
{
    if (!map_get(&needs->addresses, &variable, sizeof variable)) {
        map_put(arena, &needs->addresses, &variable, sizeof variable, variable);
        ARRAY_PUSH(arena, &needs->variables, variable);
    }
}

static const Needs *find_needs(Placer *placer, const IrFunction *function, unsigned depth)
{
    Arena *arena = placer->translator->scratch;
    Needs *needs = &placer->needs[function->id];
    if (needs->is_known) {
        return needs;
    }
    if (needs->is_begun || depth > DEEPEST_CALL) {
        arena_fail(arena, "function '%s' is %s", function->name,
                   needs->is_begun ? "recursive, which OpenCL forbids" : "called too deeply");
    }
    needs->is_begun = true;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (is_unplaced(function, instr)) {
            add_need(arena, needs, instr->variable);
        } else if (instr->op == IR_CALL) {
            const Needs *inner = find_needs(placer, instr->callee, depth + 1);
            charge_bytes(placer->translator, inner->variables.count * NEED_COST);
            for (size_t i = 0; i < inner->variables.count; i++) {
                add_need(arena, needs, inner->variables.items[i]);
            }
        }
    }
    needs->is_known = true;
    return needs;
}

static IrInstr *own_copy(IrBuilder *builder, const IrVariable *variable)
{
    return ir_address(builder, ir_variable_create(builder->function, variable->name, IR_LOCAL,
                                                  variable->size, variable->alignment));
}

// Other modules know the function without its further parameters. They call one that takes over
// its name, and that has variables of its own, as a kernel of OpenCL C does when it is called.
static void export_through_wrapper(IrModule *module, IrFunction *function, const Needs *needs)
{
    IrFunction *wrapper = ir_module_add_function(module, function->name);
    wrapper->is_defined = wrapper->is_external = true;
    wrapper->is_weak = function->is_weak;
    wrapper->return_type = function->return_type;
    function->is_external = function->is_weak = false;
    IrBuilder builder = ir_builder_at_end(wrapper, &wrapper->body);
    size_t own_count = function->parameters.count - needs->variables.count;
    IrInstr **arguments = ARENA_ARRAY(module->arena, IrInstr *, function->parameters.count);
    for (uint32_t i = 0; i < own_count; i++) {
        ARRAY_PUSH(module->arena, &wrapper->parameters, function->parameters.items[i]);
        arguments[i] = ir_parameter(&builder, function->parameters.items[i], i);
    }
    for (size_t i = 0; i < needs->variables.count; i++) {
        arguments[own_count + i] = own_copy(&builder, needs->variables.items[i]);
    }
    IrInstr *call = ir_call(&builder, function, arguments);
    if (call->type != IR_VOID) {
        ir_build(&builder, IR_RETURN, IR_VOID, 1, &call);
    }
}

static void initialize(Placer *placer, IrBuilder *builder, const IrVariable *variable,
                       IrInstr *address)
{
    Translator *translator = placer->translator;
    IrVariable *value = map_get(&translator->local_initializers, &variable, sizeof variable);
    if (!value) {
        return;
    }
    if (!placer->copy) {
        placer->copy = define_routine(
            translator->routines, "void __wrapper(local uchar *a0, constant uchar *a1, uint a2)",
            "{ __initialize_local(a0, a1, a2); }");
    }
    IrInstr *arguments[] = {address, ir_address(builder, value),
                            ir_int(builder, IR_I32, variable->size)};
    ir_call(builder, placer->copy, arguments);
}

static void provide_addresses(Placer *placer, IrFunction *function, bool is_entry)
{
    Needs *needs = &placer->needs[function->id];
    IrBuilder builder = ir_builder_before(function, function->body.first);
    for (size_t i = 0; i < needs->variables.count; i++) {
        const IrVariable *variable = needs->variables.items[i];
        uint32_t index = (uint32_t)function->parameters.count;
        IrInstr *address =
            is_entry ? own_copy(&builder, variable) : ir_parameter(&builder, IR_POINTER, index);
        if (!is_entry) {
            ARRAY_PUSH(function->arena, &function->parameters, IR_POINTER);
        } else {
            initialize(placer, &builder, variable, address);
        }
        map_put(placer->translator->scratch, &needs->addresses, &variable, sizeof variable,
                address);
    }
}

static IrInstr *use_addresses(IrBuilder *builder, IrInstr *instr, const void *context)
{
    const Placer *placer = context;
    const Map *addresses = &placer->needs[builder->function->id].addresses;
    if (is_unplaced(builder->function, instr)) {
        return map_get(addresses, &instr->variable, sizeof instr->variable);
    }
    if (instr->op != IR_CALL || instr->callee->is_library ||
        placer->needs[instr->callee->id].variables.count == 0) {
        return NULL;
    }
    const IrVariableList *wanted = &placer->needs[instr->callee->id].variables;
    IrInstr **arguments =
        ARENA_ARRAY(placer->translator->scratch, IrInstr *, instr->operand_count + wanted->count);
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        arguments[i] = instr->operands[i];
    }
    for (size_t i = 0; i < wanted->count; i++) {
        arguments[instr->operand_count + i] =
            map_get(addresses, &wanted->items[i], sizeof wanted->items[i]);
    }
    return ir_call(builder, instr->callee, arguments);
}

void place_local_variables(Translator *translator)
{
    IrModule *module = translator->module;
    size_t count = module->functions.count;
    Placer placer = {translator, .needs = ARENA_ARRAY(translator->scratch, Needs, count)};
    bool *is_entry = ARENA_ARRAY(translator->scratch, bool, count);
    for (size_t i = 0; i < module->kernels.count; i++) {
        is_entry[module->kernels.items[i]->entry->id] = true;
    }
    for (size_t i = 0; i < count; i++) {
        find_needs(&placer, module->functions.items[i], 0);
    }
    for (size_t i = 0; i < count; i++) {
        if (placer.needs[i].variables.count > 0) {
            provide_addresses(&placer, module->functions.items[i], is_entry[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        IrFunction *function = module->functions.items[i];
        if (placer.needs[i].variables.count == 0) {
            continue;
        }
        ir_rewrite(function, use_addresses, &placer);
        if (function->is_external) {
            export_through_wrapper(module, function, &placer.needs[i]);
        }
    }
}
