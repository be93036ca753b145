// Scratch memory holds the sink, the local variables, and then arrays with an element for each
// item. It has a margin at each end, so a vector that overlaps any of them can be accessed whole.
#include "compiler/simd/frame.h"

#include <inttypes.h>

#include "compiler/group_function.h"
#include "compiler/ir/layout.h"
#include "compiler/simd/arithmetic.h"

enum {
    SCRATCH_ALIGNMENT = 128,
    // Keeps each array aligned, and a last vector out of the next array.
    CAPACITY_UNIT = LANE_LIMIT,
};

static const Value context = {IR_POINTER, 1, "%context"};
static const char *const group_parameters[3] = {"%x", "%y", "%z"};

Value frame_count(const Frame *frame, uint64_t count)
{
    return ll_constant(frame->writer, frame->writer->pointer_int, 1, count);
}

static Value load_invariant(const Frame *frame, IrType type, Value base, size_t offset)
{
    Value address = ll_offset_by(frame->writer, base, (int64_t)offset);
    return ll_value(frame->writer, type, 1, "load %s, ptr %s, align 1, !invariant.load !{}",
                    ll_type(frame->writer, type, 1), address.name);
}

// Every target is little-endian, so a narrower type is the first bytes of a field.
static Value load_field(const Frame *frame, IrType type, size_t offset, unsigned dimension)
{
    return load_invariant(frame, type, context, offset + dimension * sizeof(uint64_t));
}

static Value parameter(const Frame *frame, const char *name)
{
    return ll_resize(frame->writer, (Value){IR_I64, 1, name}, frame->writer->pointer_int, false);
}

static Value local_size(const Frame *frame, unsigned dimension)
{
    uint32_t known = frame->plan->launch->local_size[dimension];
    if (known) {
        return frame_count(frame, known);
    }
    return load_field(frame, frame->writer->pointer_int, offsetof(GroupContext, local_size),
                      dimension);
}

static uint64_t known_items(const Frame *frame)
{
    const uint32_t *size = frame->plan->launch->local_size;
    return (uint64_t)size[0] * size[1] * size[2];
}

static uint64_t local_bytes(const Frame *frame)
{
    return align_up(ir_lay_out_variables(frame->plan->function).size[IR_LOCAL], SCRATCH_ALIGNMENT);
}

static void lay_out_scratch(Frame *frame)
{
    Writer *writer = frame->writer;
    frame->scratch = load_field(frame, IR_POINTER, offsetof(GroupContext, scratch), 0);
    frame->sink = frame->scratch;
    frame->local_memory = ll_offset_by(writer, frame->scratch, GROUP_LOCAL_MARGIN);
    frame->item_memory = ll_offset_by(writer, frame->local_memory, (int64_t)local_bytes(frame));
    Value items = ll_binary(writer, "mul", frame->extent[0], frame->extent[1]);
    items = ll_binary(writer, "mul", items, frame->extent[2]);
    items = ll_binary_int(writer, "add", items, 2 * CAPACITY_UNIT - 1);
    frame->capacity = ll_binary_int(writer, "and", items, (uint64_t)-CAPACITY_UNIT);
}

static void enter_group(Frame *frame, unsigned dimension, Value id)
{
    Writer *writer = frame->writer;
    Value first = ll_binary(writer, "mul", id, local_size(frame, dimension));
    if (!frame->plan->launch->zero_offset) {
        Value offset =
            load_field(frame, first.type, offsetof(GroupContext, global_offset), dimension);
        first = ll_binary(writer, "add", first, offset);
    }
    frame->group_id[dimension] = id;
    frame->first_global_id[dimension] = first;
}

void frame_begin(Frame *frame, Counter *groups)
{
    Writer *writer = frame->writer;
    frame->shared = ARENA_ARRAY(writer->arena, Value, frame->plan->function->id_count);
    frame->slots = ARENA_ARRAY(writer->arena, Value, frame->plan->function->id_count);
    frame->arguments = load_field(frame, IR_POINTER, offsetof(GroupContext, arguments), 0);
    frame->launch_items = ll_constant(writer, IR_I64, 1, 1);
    for (unsigned dimension = 0; dimension < 3; dimension++) {
        Value size = load_field(frame, IR_I64, offsetof(GroupContext, global_size), dimension);
        frame->launch_items = ll_binary(writer, "mul", frame->launch_items, size);
        frame->extent[dimension] = local_size(frame, dimension);
        enter_group(frame, dimension, parameter(frame, group_parameters[dimension]));
    }
    for (unsigned dimension = 1; dimension < 3 && frame->plan->is_one_row; dimension++) {
        frame->extent[0] = ll_binary(writer, "mul", frame->extent[0], frame->extent[dimension]);
        frame->extent[dimension] = frame_count(frame, 1);
    }
    lay_out_scratch(frame);

    Value count = parameter(frame, "%count");
    if (frame->plan->joins_groups) {
        frame->extent[0] = ll_binary(writer, "mul", count, frame->extent[0]);
        return;
    }
    Value first = frame->group_id[0];
    *groups = ll_begin_counter(writer, first, ll_binary(writer, "add", first, count), 1);
    enter_group(frame, 0, groups->index);
}

// Constants

static void append_bytes(Text *types, Text *values, const uint8_t *bytes, size_t size)
{
    text_printf(types, "[%zu x i8]", size);
    text_printf(values, "[%zu x i8] c\"", size);
    for (size_t i = 0; i < size; i++) {
        static const char digits[] = "0123456789ABCDEF";
        char escape[] = {'\\', digits[bytes[i] >> 4], digits[bytes[i] & 15]};
        text_append_bytes(values, escape, sizeof escape);
    }
    text_append(values, "\"");
}

// One packed structure: runs of bytes, and between them the pointers from one constant to another.
static void write_constants(const Frame *frame, Text *out)
{
    IrFunction *function = frame->plan->function;
    IrLayout layout = ir_lay_out_variables(function);
    size_t size = layout.size[IR_CONSTANT_SPACE];
    uint8_t *bytes = arena_alloc(out->arena, size);
    ir_write_constants(function, bytes, 0);
    const IrRelocation **pointers = ARENA_ARRAY(out->arena, const IrRelocation *, size);
    for (size_t i = 0; i < function->variables.count; i++) {
        const IrVariable *variable = function->variables.items[i];
        for (size_t k = 0; k < variable->relocations.count; k++) {
            const IrRelocation *relocation = &variable->relocations.items[k];
            pointers[variable->offset + relocation->offset] = relocation;
        }
    }

    Text types = {.arena = out->arena};
    Text values = {.arena = out->arena};
    size_t start = 0;
    for (size_t place = 0; place < size; place++) {
        if (pointers[place] && place >= start) {
            append_bytes(&types, &values, bytes + start, place - start);
            text_append(&types, ", ptr, ");
            text_printf(&values, ", ptr getelementptr (i8, ptr @constants, i64 %" PRId64 "), ",
                        pointers[place]->target->offset + pointers[place]->addend);
            start = place + ir_type_size(function, IR_POINTER);
        }
    }
    append_bytes(&types, &values, bytes + start, size - start);
    text_printf(out, "@constants = private constant <{ %s }> <{ %s }>, align %u\n\n",
                text_string(&types), text_string(&values), layout.alignment[IR_CONSTANT_SPACE]);
}

void frame_end(Frame *frame, const Counter *groups, LlvmProgram *program)
{
    const Plan *plan = frame->plan;
    if (!plan->joins_groups) {
        ll_end_counter(frame->writer, groups);
    }
    if (frame->has_streamed) {
        ll_call(frame->writer, IR_VOID, 1, "llvm.x86.sse.sfence", 0, NULL);
    }
    write_constants(frame, &program->text);
    writer_finish(frame->writer,
                  LLVM_ENTRY_NAME "(ptr %context, i64 %x, i64 %y, i64 %z, i64 %count)",
                  &program->text);

    uint64_t capacity = frame->tile_limit;
    if (plan->keeps_privates) {
        capacity = known_items(frame) + 2 * CAPACITY_UNIT;
        program->scratch_per_item = known_items(frame) ? 0 : plan->bytes_per_item;
    }
    program->scratch_size =
        2 * GROUP_LOCAL_MARGIN + local_bytes(frame) + plan->bytes_per_item * capacity;
}

// Shared values

Value frame_shared(const Frame *frame, const IrInstr *value)
{
    return ir_is_constant(value) ? ll_constant(frame->writer, value->type, 1, value->bits)
                                 : frame->shared[value->id];
}

static Value compute_shared(const Frame *frame, const IrInstr *instr)
{
    Writer *writer = frame->writer;
    IrType type = instr->type;
    Value operands[3] = {0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        operands[i] = frame_shared(frame, instr->operands[i]);
    }
    switch (instr->op) {
    case IR_ARGUMENT:
        return load_invariant(frame, type, frame->arguments, instr->argument_offset);
    case IR_ADDRESS: {
        Value constants = {IR_POINTER, 1, "@constants"};
        Value space = instr->variable->space == IR_LOCAL ? frame->local_memory : constants;
        return ll_offset_by(writer, space, instr->variable->offset);
    }
    case IR_GROUP_ID:
        return ll_resize(writer, frame->group_id[instr->dimension], type, false);
    case IR_GLOBAL_SIZE:
        return load_field(frame, type, offsetof(GroupContext, global_size), instr->dimension);
    case IR_LOCAL_SIZE:
        return load_field(frame, type, offsetof(GroupContext, local_size), instr->dimension);
    case IR_GROUP_COUNT:
        return load_field(frame, type, offsetof(GroupContext, group_count), instr->dimension);
    case IR_GLOBAL_OFFSET:
        return load_field(frame, type, offsetof(GroupContext, global_offset), instr->dimension);
    case IR_DIMENSIONS:
        return load_field(frame, type, offsetof(GroupContext, dimensions), 0);
    case IR_LOAD:
        return ll_load(writer, type, 1, operands[0], 1);
    default:
        return emit_arithmetic(writer, instr, operands);
    }
}

void frame_emit_shared(Frame *frame, const IrInstr *instr)
{
    frame->shared[instr->id] = compute_shared(frame, instr);
}

Value frame_item_address(const Frame *frame, uint64_t offset, Value capacity, Value item,
                         uint64_t size)
{
    Writer *writer = frame->writer;
    Value array =
        ll_offset(writer, frame->item_memory, ll_binary_int(writer, "mul", capacity, offset));
    return ll_offset(writer, array, ll_binary_int(writer, "mul", item, size));
}
