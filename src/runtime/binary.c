#include "runtime/binary.h"

#include <string.h>

#include "compiler/ir/format/serialize.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers are copied as they are");

enum {
    SECTION_FLAGS = 1,
    SECTION_MODULE = 2,
    SECTION_NATIVE_CODE = 3,
};

static const char magic[8] = {'A', 'n', 'y', 'C', 'L', 'b', 'i', 'n'};

typedef struct BinaryHeader {
    char magic[sizeof magic];
    uint32_t version;
    uint32_t type;
} BinaryHeader;

typedef struct SectionHeader {
    uint32_t tag;
    uint32_t size;
} SectionHeader;

typedef struct FlagOption {
    size_t offset;
    bool is_demand;
} FlagOption;

// By bit. This order is part of the format.
static const FlagOption flag_options[] = {
    {offsetof(BuildOptions, opt_disable), true},
    {offsetof(BuildOptions, correctly_rounded_divide_sqrt), true},
    {offsetof(BuildOptions, denorms_are_zero), false},
    {offsetof(BuildOptions, mad_enable), false},
    {offsetof(BuildOptions, no_signed_zeros), false},
    {offsetof(BuildOptions, unsafe_math), false},
    {offsetof(BuildOptions, finite_math_only), false},
    {offsetof(BuildOptions, fast_relaxed_math), false},
    {offsetof(BuildOptions, kernel_arg_info), true},
};

BuildFlags build_flags_of(const BuildOptions *options)
{
    BuildFlags flags = 0;
    for (size_t bit = 0; bit < COUNT_OF(flag_options); bit++) {
        const bool *option = (const bool *)((const char *)options + flag_options[bit].offset);
        flags |= (BuildFlags)*option << bit;
    }
    return flags;
}

void build_flags_apply(BuildFlags flags, BuildOptions *options)
{
    for (size_t bit = 0; bit < COUNT_OF(flag_options); bit++) {
        bool *option = (bool *)((char *)options + flag_options[bit].offset);
        *option |= flags >> bit & 1;
    }
}

BuildFlags build_flags_merge(BuildFlags a, BuildFlags b)
{
    BuildFlags demands = 0;
    for (size_t bit = 0; bit < COUNT_OF(flag_options); bit++) {
        demands |= (BuildFlags)flag_options[bit].is_demand << bit;
    }
    return (a & b) | ((a | b) & demands);
}

static void write_section(Text *bytes, uint32_t tag, const void *contents, size_t size)
{
    SectionHeader section = {tag, (uint32_t)size};
    text_append_bytes(bytes, &section, sizeof section);
    text_append_bytes(bytes, contents, size);
}

void binary_write(const BinaryContents *contents, Text *bytes)
{
    BinaryHeader header = {.version = IR_FORMAT_VERSION, .type = contents->type};
    memcpy(header.magic, magic, sizeof magic);
    text_append_bytes(bytes, &header, sizeof header);
    write_section(bytes, SECTION_FLAGS, &contents->flags, sizeof contents->flags);

    Text module = {.arena = arena_create_scratch(bytes->arena)};
    ir_serialize(contents->module, &module);
    write_section(bytes, SECTION_MODULE, module.data, module.length);
    arena_destroy(module.arena);
    if (contents->native_code_size > 0) {
        write_section(bytes, SECTION_NATIVE_CODE, contents->native_code,
                      contents->native_code_size);
    }

    Hash128 checksum = hash_bytes_128(bytes->data, bytes->length);
    text_append_bytes(bytes, &checksum, sizeof checksum);
}

Hash128 binary_checksum(const uint8_t *bytes, size_t size)
{
    Hash128 checksum;
    memcpy(&checksum, bytes + size - sizeof checksum, sizeof checksum);
    return checksum;
}

static bool read_sections(Arena *arena, const uint8_t *bytes, size_t size, unsigned version,
                          BinaryContents *contents)
{
    SectionHeader section;
    while (size >= sizeof section) {
        memcpy(&section, bytes, sizeof section);
        bytes += sizeof section;
        size -= sizeof section;
        if (section.size > size) {
            return false;
        }
        if (section.tag == SECTION_FLAGS && section.size == sizeof contents->flags) {
            memcpy(&contents->flags, bytes, sizeof contents->flags);
        } else if (section.tag == SECTION_MODULE && !contents->module) {
            contents->module = ir_deserialize(arena, bytes, section.size, version);
        } else if (section.tag == SECTION_NATIVE_CODE) {
            contents->native_code = bytes;
            contents->native_code_size = section.size;
        }
        bytes += section.size;
        size -= section.size;
    }
    return size == 0 && contents->module;
}

const char *binary_read(Arena *arena, const uint8_t *bytes, size_t size, BinaryContents *contents)
{
    BinaryHeader header;
    if (size < sizeof header + sizeof(Hash128) || memcmp(bytes, magic, sizeof magic) != 0) {
        return "it is not an AnyCL program binary";
    }
    memcpy(&header, bytes, sizeof header);
    if (header.version < 1 || header.version > IR_FORMAT_VERSION) {
        return text_format(arena, "its format has version %u, and this driver reads 1 to %d",
                           header.version, IR_FORMAT_VERSION);
    }
    Hash128 stored = binary_checksum(bytes, size);
    Hash128 computed = hash_bytes_128(bytes, size - sizeof stored);
    if (memcmp(&stored, &computed, sizeof stored) != 0) {
        return "its checksum is wrong, so it is damaged or cut short";
    }
    *contents = (BinaryContents){.type = header.type};
    bool has_known_type = header.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                          header.type == CL_PROGRAM_BINARY_TYPE_LIBRARY ||
                          header.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    if (!has_known_type ||
        !read_sections(arena, bytes + sizeof header, size - sizeof header - sizeof stored,
                       header.version, contents)) {
        return "its contents are malformed";
    }
    return NULL;
}
