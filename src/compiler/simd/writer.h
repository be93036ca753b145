// Writes the instructions of one LLVM function as text. It knows nothing of work-items.
//
// Values that meet after a branch go through slots, which LLVM's mem2reg turns into phis.
#pragma once

#include "compiler/ir/ir.h"
#include "support/text.h"

enum {
    LANE_LIMIT = 16,
    SHUFFLE_LIMIT = 4 * LANE_LIMIT,
};

// A scalar if it has one lane, else a vector. A slot is described by what it holds.
typedef struct Value {
    IrType type;
    unsigned lanes;
    const char *name;
} Value;

typedef unsigned Label;

typedef struct Writer {
    Arena *arena;
    IrType pointer_int;
    Text body;
    Text slots;
    Text declarations;
    Map declared;
    unsigned name_count;
} Writer;

Writer writer_create(Arena *arena, IrType pointer_int);
const char *ll_type(Writer *writer, IrType type, unsigned lanes);
const char *ll_typed(Writer *writer, Value value); // as an operand: "i32 %v1"
unsigned ll_size(const Writer *writer, IrType type);

// Any instruction, with a result and without.
Value ll_value(Writer *writer, IrType type, unsigned lanes, const char *format, ...)
    PRINTF_LIKE(4, 5);
void ll_line(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);

// Constants. A series is first, first + step, and so on.
Value ll_constant(Writer *writer, IrType type, unsigned lanes, uint64_t bits);
Value ll_series(Writer *writer, IrType type, unsigned lanes, uint64_t first, uint64_t step);
Value ll_like(Writer *writer, Value model, uint64_t bits);
Value ll_float_like(Writer *writer, Value model, double number);

Value ll_binary(Writer *writer, const char *op, Value a, Value b);
Value ll_binary_int(Writer *writer, const char *op, Value a, uint64_t b);
Value ll_not(Writer *writer, Value a);
Value ll_compare(Writer *writer, const char *op, Value a, Value b); // "icmp eq", "fcmp olt"
Value ll_select(Writer *writer, Value condition, Value a, Value b);
Value ll_cast(Writer *writer, const char *op, Value a, IrType type);
Value ll_resize(Writer *writer, Value a, IrType type, bool is_signed);

// Declares the function at its first call. The type may be IR_VOID.
Value ll_call(Writer *writer, IrType type, unsigned lanes, const char *name, size_t count,
              const Value *arguments);
// An intrinsic whose result has its first argument's type: "smin", "sqrt".
Value ll_intrinsic(Writer *writer, const char *name, size_t count, const Value *arguments);
// How an intrinsic's name spells a type: "v8f32".
const char *ll_suffix(Writer *writer, Value value);

// Vectors. With one lane, these do nothing.
Value ll_splat(Writer *writer, Value scalar, unsigned lanes);
Value ll_extract(Writer *writer, Value vector, unsigned lane);
Value ll_extract_at(Writer *writer, Value vector, Value lane);
Value ll_shuffle(Writer *writer, Value a, Value b, unsigned lanes, const unsigned *picks);
Value ll_pick(Writer *writer, Value a, unsigned lanes, int first, int step);
// A power of two of equal values, end to end.
Value ll_join(Writer *writer, const Value *pieces, unsigned count);

// Memory. Either operand of an offset may be a vector.
Value ll_offset(Writer *writer, Value pointer, Value bytes);
Value ll_offset_by(Writer *writer, Value pointer, int64_t bytes);
Value ll_load(Writer *writer, IrType type, unsigned lanes, Value pointer, unsigned alignment);
void ll_store(Writer *writer, Value value, Value pointer, unsigned alignment);

Value ll_slot(Writer *writer, IrType type, unsigned lanes);
Value ll_slot_with(Writer *writer, Value first);
Value ll_slot_address(Value slot);
Value ll_get(Writer *writer, Value slot);
void ll_set(Writer *writer, Value slot, Value value);

// Control flow. A block is always open, so each of these says where the next one begins.
Label ll_label(Writer *writer);
void ll_begin(Writer *writer, Label label); // the open block goes on to it
void ll_jump(Writer *writer, Label target, Label next);
void ll_jump_if(Writer *writer, Value condition, Label target);
void ll_jump_unless(Writer *writer, Value condition, Label target);
void ll_expect(Writer *writer, Value condition, Label otherwise); // which is rare

// for (index = first; index < end; index += step), where first < end.
typedef struct Counter {
    Value index;
    Value slot;
    Value end;
    unsigned step;
    bool runs_once; // the caller may set this, to spare LLVM a loop
    Label head;
    Label next; // `continue`
} Counter;

Counter ll_begin_counter(Writer *writer, Value first, Value end, unsigned step);
void ll_end_counter(Writer *writer, const Counter *counter);

// The module: this function with the signature given, and what it refers to.
void writer_finish(Writer *writer, const char *signature, Text *out);
