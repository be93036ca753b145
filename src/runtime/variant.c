// A kernel's known words are listed in the same order for every launch, with an empty mask where
// nothing is known. What two launches have in common can then be found word by word. That only ever
// shrinks, so a kernel stops asking for new code however its launches vary.
#include "runtime/variant.h"

#include <string.h>

#include "support/heap.h"

enum {
    // With this many variants, low zeros that have varied are left out; then all that has varied.
    COUNT_WITH_EXACT_LOW_BITS = 3,
    COUNT_WITH_EXACT_SHAPE = 12,
    LOW_ZERO_LIMIT = 4,
};

#define WHOLE_WORD UINT32_MAX

static uint32_t argument_word(const Launch *launch, size_t offset)
{
    uint32_t word;
    memcpy(&word, launch->argument_block + offset, sizeof word);
    return word;
}

static void add_word(Variant *variant, size_t offset, uint32_t mask, uint32_t bits)
{
    if (variant->launch.known_word_count < VARIANT_KNOWN_WORD_LIMIT) {
        variant->launch.known_words[variant->launch.known_word_count++] =
            (KnownWord){(uint32_t)offset, mask, bits};
    }
}

static void add_whole_word(Variant *variant, const Launch *launch, size_t offset)
{
    add_word(variant, offset, WHOLE_WORD, argument_word(launch, offset));
}

static void add_low_zeros(Variant *variant, const Launch *launch, size_t offset)
{
    int zeros = __builtin_ctz(argument_word(launch, offset) | 1U << LOW_ZERO_LIMIT);
    add_word(variant, offset, (1U << zeros) - 1, 0);
}

static void add_formats(Variant *variant, const Launch *launch)
{
    const IrKernel *kernel = launch->kernel->kernel;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const IrArgument *argument = &kernel->arguments.items[i];
        if (argument->kind == IR_ARGUMENT_SAMPLER) {
            add_whole_word(variant, launch, argument->offset);
        } else if (argument->kind == IR_ARGUMENT_IMAGE) {
            size_t header = argument->offset + IR_IMAGE_HEADER_OFFSET;
            add_whole_word(variant, launch, header + offsetof(IrImageHeader, channel_order));
            add_whole_word(variant, launch, header + offsetof(IrImageHeader, channel_type));
            add_whole_word(variant, launch, header + offsetof(IrImageHeader, pixel_size));
        }
    }
}

// A typedef hides what it names, but low zeros are true of any word: at worst they are no use.
static bool may_be_int(const IrArgument *argument)
{
    return argument->kind == IR_ARGUMENT_VALUE && argument->size == sizeof(uint32_t) &&
           !(argument->type_name && strcmp(argument->type_name, "float") == 0);
}

static void add_alignments(Variant *variant, const Launch *launch)
{
    const IrKernel *kernel = launch->kernel->kernel;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const IrArgument *argument = &kernel->arguments.items[i];
        if (may_be_int(argument)) {
            add_low_zeros(variant, launch, argument->offset);
        } else if (argument->kind == IR_ARGUMENT_IMAGE) {
            size_t header = argument->offset + IR_IMAGE_HEADER_OFFSET;
            add_low_zeros(variant, launch, header + offsetof(IrImageHeader, row_pitch));
            add_low_zeros(variant, launch, header + offsetof(IrImageHeader, slice_pitch));
        }
    }
}

static bool overlap(const LaunchMemory *a, const LaunchMemory *b)
{
    if (a->storage != b->storage || (!a->storage && (!a->host || !b->host))) {
        return false;
    }
    uintptr_t a_start = a->storage ? a->offset : (uintptr_t)a->host;
    uintptr_t b_start = b->storage ? b->offset : (uintptr_t)b->host;
    return a_start < b_start + b->size && b_start < a_start + a->size;
}

static bool is_in_global_memory(const IrArgument *argument)
{
    return argument->kind == IR_ARGUMENT_BUFFER || argument->kind == IR_ARGUMENT_IMAGE;
}

static void describe_memory(Variant *variant, const Launch *launch)
{
    const IrKernel *kernel = launch->kernel->kernel;
    variant->launch.narrow_offsets = !launch->may_reach_large_memory && !launch->has_stray_pointer;
    variant->launch.distinct_buffers = !launch->has_stray_pointer;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        if (!is_in_global_memory(&kernel->arguments.items[i])) {
            continue;
        }
        if (launch->memory[i].size > VARIANT_NARROW_OBJECT_SIZE) {
            variant->launch.narrow_offsets = false;
        }
        for (size_t j = 0; j < i; j++) {
            if (is_in_global_memory(&kernel->arguments.items[j]) &&
                (launch->may_write[i] || launch->may_write[j]) &&
                overlap(&launch->memory[i], &launch->memory[j])) {
                variant->launch.distinct_buffers = false;
            }
        }
    }
}

// Past the last global id, of the whole range.
static uint64_t range_end(const Launch *launch, unsigned axis)
{
    const IrRangeRest *rest = launch->rest;
    uint64_t end = (uint64_t)launch->global_offset[axis] + launch->global_size[axis];
    return rest ? end + (rest->other_items[axis] - rest->items_before[axis]) : end;
}

void variant_for_launch(Variant *variant, const Launch *launch, const size_t local_size[3],
                        const VariantPolicy *policy)
{
    *variant = (Variant){
        .target.traits = policy->traits,
        .target.sub_group_size = (uint8_t)launch->kernel->sub_group_size,
        .launch.dimensions = (uint8_t)launch->dimensions,
        .launch.zero_offset = true,
        .launch.whole_range =
            !launch->rest || !ir_hidden_argument(launch->kernel->kernel, IR_HIDDEN_RANGE_REST),
        .launch.narrow_ids = true,
        .options.unoptimized = launch->kernel->options && launch->kernel->options->opt_disable,
    };
    for (unsigned axis = 0; axis < 3; axis++) {
        size_t offset = launch->global_offset[axis];
        variant->launch.local_size[axis] = (uint32_t)local_size[axis];
        if (offset != 0) {
            variant->launch.zero_offset = false;
        }
        if (range_end(launch, axis) > INT32_MAX) {
            variant->launch.narrow_ids = false;
        }
    }
    describe_memory(variant, launch);
    add_formats(variant, launch);
    if (policy->low_zero_bits) {
        add_alignments(variant, launch);
    }
}

static size_t used_size(const Variant *variant)
{
    return offsetof(Variant, launch.known_words) +
           variant->launch.known_word_count * sizeof(KnownWord);
}

Hash128 variant_cache_key(const DeviceKernel *kernel, const Variant *variant)
{
    const char *name = kernel->kernel->name;
    Hash128 key = hash_extend(kernel->module_hash, name, strlen(name));
    return hash_extend(key, variant, used_size(variant));
}

static void move_to_front(VariantTable *table, unsigned index, VariantEntry *entry)
{
    memmove(table->entries + 1, table->entries, index * sizeof *table->entries);
    table->entries[0] = entry;
}

static void *find_exactly(VariantTable *table, const Variant *variant)
{
    for (unsigned i = 0; i < table->count; i++) {
        VariantEntry *entry = table->entries[i];
        if (memcmp(&entry->variant, variant, used_size(variant)) == 0) {
            if (i > 0) {
                move_to_front(table, i, entry);
            }
            return entry->code;
        }
    }
    return NULL;
}

static void keep_common_facts(Variant *common, const Variant *variant)
{
    if (common->options.tile_rule != variant->options.tile_rule) {
        common->options.tile_rule = TILES_AS_MODELLED;
    }
    if (memcmp(common->launch.local_size, variant->launch.local_size,
               sizeof common->launch.local_size) != 0) {
        memset(common->launch.local_size, 0, sizeof common->launch.local_size);
    }
    if (common->launch.dimensions != variant->launch.dimensions) {
        common->launch.dimensions = 0;
    }
    common->launch.zero_offset &= variant->launch.zero_offset;
    common->launch.whole_range &= variant->launch.whole_range;
    common->launch.narrow_ids &= variant->launch.narrow_ids;
    common->launch.narrow_offsets &= variant->launch.narrow_offsets;
    common->launch.distinct_buffers &= variant->launch.distinct_buffers;
    for (unsigned i = 0; i < common->launch.known_word_count; i++) {
        KnownWord *word = &common->launch.known_words[i];
        const KnownWord *other = &variant->launch.known_words[i];
        bool agree = i < variant->launch.known_word_count && word->offset == other->offset &&
                     word->bits == other->bits;
        word->mask = agree ? word->mask & other->mask : 0;
        word->bits &= word->mask;
    }
}

bool variant_serves(const Variant *general, const Variant *variant)
{
    Variant common = *general;
    keep_common_facts(&common, variant);
    return general->target.traits == variant->target.traits &&
           target_sub_group_size(&general->target) == target_sub_group_size(&variant->target) &&
           memcmp(&common, general, used_size(general)) == 0;
}

static void keep_common_low_bits(Variant *variant, const Variant *common)
{
    for (unsigned i = 0; i < MIN(variant->launch.known_word_count, common->launch.known_word_count);
         i++) {
        if (variant->launch.known_words[i].mask != WHOLE_WORD) {
            variant->launch.known_words[i] = common->launch.known_words[i];
        }
    }
}

void *variant_table_find(VariantTable *table, Variant *variant, const VariantPolicy *policy)
{
    if (table->count == 0) {
        table->common = *variant;
        return NULL;
    }
    void *code = find_exactly(table, variant);
    if (code) {
        return code;
    }
    keep_common_facts(&table->common, variant);
    if (table->count < COUNT_WITH_EXACT_LOW_BITS) {
        return NULL;
    }
    keep_common_low_bits(variant, &table->common);
    code = find_exactly(table, variant);
    if (code || table->count < COUNT_WITH_EXACT_SHAPE) {
        return code;
    }
    Variant general = table->common;
    if (policy->needs_local_size) {
        memcpy(general.launch.local_size, variant->launch.local_size,
               sizeof general.launch.local_size);
    }
    *variant = general;
    return find_exactly(table, variant);
}

bool variant_table_add(VariantTable *table, const Variant *variant, void *code, void **evicted)
{
    *evicted = NULL;
    VariantEntry *entry = NULL;
    if (table->count == VARIANT_TABLE_CAPACITY) {
        entry = table->entries[--table->count];
        *evicted = entry->code;
    } else {
        entry = heap_alloc(sizeof *entry);
        if (!entry) {
            return false;
        }
    }
    *entry = (VariantEntry){*variant, code};
    move_to_front(table, table->count++, entry);
    return true;
}

void variant_table_clear(VariantTable *table, void (*release)(void *context, void *code),
                         void *context)
{
    for (unsigned i = 0; i < table->count; i++) {
        release(context, table->entries[i]->code);
        heap_free(table->entries[i]);
    }
    table->count = 0;
}
