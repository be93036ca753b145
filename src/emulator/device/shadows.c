// Follows uninitialised values through a kernel. Copying one, or computing with it, is no fault.
// It is one when the value decides a branch, forms an address or leaves for global memory.
#include "compiler/passes/passes.h"
#include "emulator/device/instrument.h"

typedef struct Shadower {
    Instrumenter *instrumenter;
    uint32_t id_count; // before any shadow was added
    bool *is_suspect;  // by id: it may be uninitialised
    IrInstr **shadows; // by id
} Shadower;

static IrInstr *make_unset_value(void *context, const IrVariable *variable, IrType type)
{
    Instrumenter *instrumenter = context;
    const char *name = arena_copy_string(instrumenter->checked->arena, variable->name);
    IrBuilder builder = builder_before(instrumenter, instrumenter->function->body.first);
    return ir_parameter(&builder, type,
                        add_site(instrumenter, (Site){.kind = SITE_UNSET, .name = name}));
}

void promote_with_unset_values(Instrumenter *instrumenter)
{
    const UnsetValues unset = {make_unset_value, instrumenter};
    // A pointer to a variable may itself lie in one, so each pass can uncover more.
    bool progress = true;
    while (progress) {
        progress = pass_promote_unset_variables(instrumenter->function, &unset);
    }
}

static const Site *site_of(const Shadower *shadower, const IrInstr *call)
{
    return &shadower->instrumenter->checked->sites.items[call->callee->id];
}

static bool may_be_unset(const Shadower *shadower, const IrInstr *instr)
{
    if (instr->op == IR_CALL) {
        return site_of(shadower, instr)->kind == SITE_LOAD;
    }
    bool is_suspect = instr->op == IR_PARAMETER;
    for (uint32_t i = 0; i < instr->operand_count && instr->type != IR_VOID; i++) {
        is_suspect |= shadower->is_suspect[instr->operands[i]->id];
    }
    return is_suspect;
}

static void find_suspects(Shadower *shadower, const IrInstrList *instrs)
{
    for (bool progress = true; progress;) {
        progress = false;
        for (size_t i = 0; i < instrs->count; i++) {
            const IrInstr *instr = instrs->items[i];
            if (!shadower->is_suspect[instr->id] && may_be_unset(shadower, instr)) {
                shadower->is_suspect[instr->id] = true;
                progress = true;
            }
        }
    }
}

static IrInstr *shadow_of(const Shadower *shadower, const IrInstr *value)
{
    IrInstr *shadow = value->id < shadower->id_count ? shadower->shadows[value->id] : NULL;
    return shadow ? shadow : ir_constant(shadower->instrumenter->function, IR_I32, 0);
}

static bool is_clean(const IrInstr *shadow)
{
    return ir_is_constant(shadow) && shadow->bits == 0;
}

static IrInstr *join(IrBuilder *builder, IrInstr *a, IrInstr *b)
{
    if (is_clean(a) || a == b) {
        return b;
    }
    return is_clean(b) ? a : ir_binary(builder, IR_UMAX, a, b);
}

// A zero that is set decides an `and` alone, whatever the other operand is.
static IrInstr *clear_if_decided(const Shadower *shadower, IrBuilder *builder, IrInstr *operand,
                                 IrInstr *shadow)
{
    IrInstr *is_zero = operand->type == IR_BOOL ? ir_not(builder, operand)
                                                : ir_binary_int(builder, IR_EQ, operand, 0);
    return ir_ternary(builder, IR_SELECT, is_zero, shadow_of(shadower, operand), shadow);
}

static IrInstr *shadow_of_pure(const Shadower *shadower, IrInstr *instr)
{
    IrBuilder builder = builder_after(shadower->instrumenter, instr);
    IrInstr **operands = instr->operands;
    IrInstr *shadow = shadow_of(shadower, operands[0]);
    if (instr->op == IR_SELECT) {
        return join(&builder, shadow,
                    ir_ternary(&builder, IR_SELECT, operands[0], shadow_of(shadower, operands[1]),
                               shadow_of(shadower, operands[2])));
    }
    for (uint32_t i = 1; i < instr->operand_count; i++) {
        shadow = join(&builder, shadow, shadow_of(shadower, operands[i]));
    }
    if (instr->op == IR_AND) {
        IrInstr *by_first = clear_if_decided(shadower, &builder, operands[0], shadow);
        IrInstr *by_second = clear_if_decided(shadower, &builder, operands[1], shadow);
        return ir_binary(&builder, IR_UMIN, by_first, by_second);
    }
    return shadow;
}

static IrInstr *shadow_of_shuffle(const Shadower *shadower, IrBuilder *builder,
                                  const IrInstr *shuffle)
{
    IrInstr *item = shuffle->operands[1];
    IrInstr *moved =
        ir_binary(builder, IR_SHUFFLE, shadow_of(shadower, shuffle->operands[0]), item);
    return join(builder, moved, shadow_of(shadower, item));
}

static IrInstr *create_shadow(const Shadower *shadower, IrInstr *instr)
{
    Instrumenter *instrumenter = shadower->instrumenter;
    IrBuilder builder = builder_after(instrumenter, instr);
    switch (instr->op) {
    case IR_PARAMETER:
        return ir_int(&builder, IR_I32, instr->parameter);
    case IR_CALL:
        return call_site(instrumenter, &builder, (Site){.kind = SITE_LOAD_SHADOW}, IR_I32, 0, NULL);
    case IR_SHUFFLE:
        return shadow_of_shuffle(shadower, &builder, instr);
    case IR_PHI:
    case IR_RESULT:
        return ir_build(&builder, instr->op, IR_I32, instr->operand_count, NULL);
    default:
        return shadow_of_pure(shadower, instr);
    }
}

static void check_use(const Shadower *shadower, IrInstr *user, const IrInstr *value,
                      const char *use)
{
    IrInstr *shadow = shadow_of(shadower, value);
    if (!is_clean(shadow)) {
        IrBuilder builder = builder_before(shadower->instrumenter, user);
        Site site = {.kind = SITE_USE, .location = user->location, .name = use};
        call_site_if(shadower->instrumenter, &builder, ir_binary_int(&builder, IR_NE, shadow, 0),
                     site, shadow);
    }
}

static void connect_call(const Shadower *shadower, IrInstr *call)
{
    SiteKind kind = site_of(shadower, call)->kind;
    if (kind == SITE_LOAD || kind == SITE_STORE || kind == SITE_ATOMIC) {
        check_use(shadower, call, call->operands[0], "forms an address");
    }
    if (kind == SITE_STORE) {
        call->operands[2] = shadow_of(shadower, call->operands[1]);
    } else if (kind == SITE_ATOMIC) {
        check_use(shadower, call, call->operands[2], "is given to an atomic function");
    } else if (kind == SITE_COPY || kind == SITE_EVENT) {
        check_use(shadower, call, call->operands[0], "is used as an event");
    }
}

static void connect(const Shadower *shadower, IrInstr *instr)
{
    if (instr->op == IR_CALL) {
        connect_call(shadower, instr);
    } else if ((instr->op == IR_IF || instr->op == IR_EXIT) && instr->location.line) {
        check_use(shadower, instr, instr->operands[0], "decides a branch");
    } else if (ir_ops[instr->op].rule == IR_RULE_PHI && shadower->is_suspect[instr->id]) {
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            shadower->shadows[instr->id]->operands[i] = shadow_of(shadower, instr->operands[i]);
        }
    } else if (instr->op == IR_PARAMETER) {
        ir_replace(instr, ir_constant(shadower->instrumenter->function, instr->type, 0));
    }
}

void add_shadows(Instrumenter *instrumenter)
{
    IrFunction *function = instrumenter->function;
    Arena *arena = function->arena;
    Shadower shadower = {
        .instrumenter = instrumenter,
        .id_count = function->id_count,
        .is_suspect = ARENA_ARRAY(arena, bool, function->id_count),
        .shadows = ARENA_ARRAY(arena, IrInstr *, function->id_count),
    };
    IrInstrList instrs = {0};
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        ARRAY_PUSH(arena, &instrs, instr);
    }
    find_suspects(&shadower, &instrs);
    for (size_t i = 0; i < instrs.count; i++) {
        if (shadower.is_suspect[instrs.items[i]->id]) {
            shadower.shadows[instrs.items[i]->id] = create_shadow(&shadower, instrs.items[i]);
        }
    }
    for (size_t i = 0; i < instrs.count; i++) {
        connect(&shadower, instrs.items[i]);
    }
    ir_resolve_all(function);
}
