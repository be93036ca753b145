// Turns barriers, fences and `check` ops into calls to the host.
#include "compiler/ir/check.h"
#include "emulator/device/instrument.h"
#include "emulator/device/race.h"

static IrInstr *call_with(Instrumenter *instrumenter, IrBuilder *builder, Site site, IrType type,
                          IrInstr *operand)
{
    IrInstr *call = call_site(instrumenter, builder, site, type, operand != NULL, &operand);
    call->location = site.location;
    return call;
}

// An op's own fences do not tell images from other global memory.
static IrInstr *flags_of(IrBuilder *builder, uint32_t fences)
{
    uint32_t local = fences & IR_FENCE_LOCAL ? 1U << DOMAIN_LOCAL : 0;
    uint32_t global = fences & IR_FENCE_GLOBAL ? 1U << DOMAIN_GLOBAL | 1U << DOMAIN_IMAGE : 0;
    return ir_int(builder, IR_I32, local | global);
}

void instrument_barrier(Instrumenter *instrumenter, IrInstr *barrier)
{
    // Items that take turns are together only after the barrier.
    IrBuilder builder = builder_after(instrumenter, barrier);
    Site site = {.kind = SITE_FENCE, .location = barrier->location, .name = "barrier"};
    if (barrier->op == IR_BARRIER) {
        site.kind = SITE_MEETING;
        call_with(instrumenter, &builder, site, IR_VOID, NULL);
        site.kind = SITE_BARRIER;
    } else if (barrier->op == IR_SUB_GROUP_BARRIER) {
        site.kind = SITE_SUB_GROUP_BARRIER;
    }
    // One without fences is a pause, or is followed by a `check` that has the program's own flags.
    if (barrier->fences) {
        call_with(instrumenter, &builder, site, IR_VOID, flags_of(&builder, barrier->fences));
    }
}

// Brings the group together at a function that all its items must call, and orders no memory.
static void add_meeting(Instrumenter *instrumenter, IrBuilder *builder, Site site, const char *name)
{
    ir_barrier(builder, IR_BARRIER, 0);
    site.kind = SITE_MEETING;
    site.name = name;
    call_with(instrumenter, builder, site, IR_VOID, NULL);
}

static void check_index(Instrumenter *instrumenter, IrBuilder *builder, const IrInstr *check)
{
    IrInstr *is_outside = ir_binary(builder, IR_ULE, check->operands[3], check->operands[2]);
    IrBuilder inside = ir_builder_in(builder, ir_if(builder, is_outside), IR_THEN);
    IrInstr *operands[] = {
        ir_resize(&inside, IR_I64, check->operands[1], false),
        ir_resize(&inside, IR_I64, check->operands[2], true),
        ir_resize(&inside, IR_I64, check->operands[3], false),
    };
    call_site(instrumenter, &inside, (Site){.kind = SITE_INDEX, .location = check->location},
              IR_VOID, COUNT_OF(operands), operands);
}

// Returns what the check gives.
static IrInstr *lower_check(Instrumenter *instrumenter, IrBuilder *builder, const IrInstr *check)
{
    IrInstr *value = check->operands[1];
    IrInstr *word = ir_resize(builder, IR_I32, value, false);
    Site site = {.location = check->location, .name = "barrier"};
    switch (check->operands[0]->bits) {
    case IR_CHECK_INDEX:
        check_index(instrumenter, builder, check);
        return value;
    case IR_CHECK_UNIFORM:
        site.kind = SITE_UNIFORM;
        if (!ir_is_constant(value->op == IR_ZEXT ? value->operands[0] : value)) {
            call_with(instrumenter, builder, site, IR_VOID,
                      ir_resize(builder, IR_I64, value, false));
        }
        return value;
    case IR_CHECK_COPY:
        instrumenter->is_in_copy = true;
        add_meeting(instrumenter, builder, site, "asynchronous copy");
        site.kind = SITE_COPY;
        return ir_resize(builder, check->type, call_with(instrumenter, builder, site, IR_I32, word),
                         false);
    case IR_CHECK_COPY_END:
        instrumenter->is_in_copy = false;
        return value;
    case IR_CHECK_WAIT:
        add_meeting(instrumenter, builder, site, "wait");
        site.kind = SITE_WAIT;
        break;
    case IR_CHECK_EVENT:
        site.kind = SITE_EVENT;
        break;
    case IR_CHECK_BARRIER:
        site.kind = SITE_BARRIER;
        break;
    case IR_CHECK_SUB_GROUP_BARRIER:
        site.kind = SITE_SUB_GROUP_BARRIER;
        break;
    case IR_CHECK_FENCE:
        site.kind = SITE_FENCE;
        break;
    default:
        return value;
    }
    call_with(instrumenter, builder, site, IR_VOID, word);
    return value;
}

void instrument_check(Instrumenter *instrumenter, IrInstr *check)
{
    IrBuilder builder = builder_before(instrumenter, check);
    ir_resolve_operands(check);
    if (!ir_is_constant(check->operands[0])) {
        arena_fail(builder.function->arena, "it has a check of no fixed kind");
    }
    ir_replace(check, lower_check(instrumenter, &builder, check));
}
