// A buffer that is larger than a binding lies in several that follow each other. Until this pass it
// is one array, in the first of them. Each access now branches on its offset. Accesses are aligned,
// so none straddles two bindings, and a run moves as a whole so that it can still become a vector.
#include "compiler/shader/finishing.h"

typedef struct Spanner {
    IrFunction *function;
    uint32_t binding_size;
    uint32_t counts[SHADER_BINDING_LIMIT]; // of bindings, by the first
} Spanner;

// One access, or the members of a run.
typedef struct Group {
    Place place;
    uint32_t binding;
    IrInstr *leader; // all of them happen where this one is
    unsigned count;
    IrInstr *accesses[RUN_SIZE_LIMIT];
    int32_t distances[RUN_SIZE_LIMIT]; // from the place
} Group;

static void access_part(const Spanner *spanner, IrBuilder *builder, const Group *group,
                        uint32_t part, IrInstr **values)
{
    Place place = group->place;
    place.object = ir_argument(builder, IR_POINTER, group->binding + part);
    for (unsigned i = 0; i < group->count; i++) {
        place.constant = (int32_t)((uint32_t)group->place.constant + (uint32_t)group->distances[i] -
                                   part * spanner->binding_size);
        IrInstr *address = address_of_place(builder, &place);
        values[i] = ir_copy_access(builder, group->accesses[i], group->accesses[i]->space);
        values[i]->operands[0] = address;
    }
}

// Picks among the parts from `first` up to `end` by bisection.
static void access_parts(const Spanner *spanner, IrBuilder *builder, const Group *group,
                         IrInstr *offset, uint32_t first, uint32_t end, IrInstr **values)
{
    if (end - first == 1) {
        access_part(spanner, builder, group, first, values);
        return;
    }
    uint32_t middle = (first + end) / 2;
    IrInstr *choice =
        ir_if(builder, ir_binary_int(builder, IR_ULT, offset, middle * spanner->binding_size));
    IrBuilder below = ir_builder_in(builder, choice, IR_THEN);
    IrBuilder above = ir_builder_in(builder, choice, IR_ELSE);
    IrInstr *others[RUN_SIZE_LIMIT];
    access_parts(spanner, &below, group, offset, first, middle, values);
    access_parts(spanner, &above, group, offset, middle, end, others);
    for (unsigned i = 0; i < group->count && values[i]->type != IR_VOID; i++) {
        values[i] = ir_result(spanner->function, choice, values[i]->type, 2,
                              (IrInstr *[]){values[i], others[i]});
    }
}

static void replace_group(const Spanner *spanner, const Group *group)
{
    IrBuilder builder = ir_builder_before(spanner->function, group->leader);
    uint32_t count = spanner->counts[group->binding];
    IrInstr *values[RUN_SIZE_LIMIT];
    if (group->place.variable) {
        IrInstr *offset = ir_resolve(group->place.variable);
        if (group->place.constant != 0) {
            offset = ir_binary_int(&builder, IR_ADD, offset, group->place.constant);
        }
        access_parts(spanner, &builder, group, offset, 0, count, values);
    } else {
        uint32_t part = (uint32_t)group->place.constant / spanner->binding_size;
        access_part(spanner, &builder, group, MIN(part, count - 1), values);
    }
    for (unsigned i = 0; i < group->count; i++) {
        ir_replace(group->accesses[i], values[i]);
    }
}

static Group group_of_run(const Run *run)
{
    Group group = {.place = run->chunk};
    for (int32_t byte = 0; byte < RUN_SIZE_LIMIT; byte++) {
        if (run->at[byte]) {
            group.distances[group.count] = byte;
            group.accesses[group.count++] = run->at[byte];
        }
    }
    return group;
}

void pass_span_bindings(IrFunction *function, const ShaderContext *context,
                        const ShaderRequest *request)
{
    Spanner spanner = {.function = function, .binding_size = context->target->binding_size};
    bool has_work = false;
    for (size_t i = 0; i < request->kernel->arguments.count; i++) {
        ArgumentPlace place = request->places[i];
        if (place.extra_bindings > 0) {
            spanner.counts[place.binding] = place.extra_bindings + 1U;
            has_work = true;
        }
    }
    if (!has_work) {
        return;
    }
    Arena *scratch = arena_create_scratch(function->arena);
    RangeAnalysis *ranges = range_analysis_create(scratch, context->launch->local_size);
    Run **runs = analyze_runs(scratch, function, ranges, RUN_SIZE_LIMIT);
    ARRAY(Group) groups = {0};
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        uint32_t array = ir_is_access(instr) ? array_of_access(instr) : SHADER_BINDING_LIMIT;
        if (array >= SHADER_BINDING_LIMIT || spanner.counts[array] == 0) {
            continue;
        }
        const Run *run = runs[instr->id];
        if (!run || instr == (instr->op == IR_LOAD ? run->first : run->last)) {
            Group group =
                run ? group_of_run(run)
                    : (Group){place_of_access(ranges, instr), .count = 1, .accesses = {instr}};
            group.binding = array;
            group.leader = instr;
            ARRAY_PUSH(scratch, &groups, group);
        }
    }
    for (size_t i = 0; i < groups.count; i++) {
        replace_group(&spanner, &groups.items[i]);
    }
    ir_resolve_all(function);
    arena_destroy(scratch);
}
