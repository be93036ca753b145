// Chooses a launch, and writes the frame of a program around its random statements.
#include "grammar.h"

// Text that is written only if the kernel has these features.
typedef struct Fragment {
    unsigned needs;
    const char *text;
} Fragment;

static const Fragment prelude[] = {
    {ARRAYS, "constant uint table[8] = {$k, $k, $k, $k, $k, $k, $k, $k};\n"},
    {FLOATS, "float tame(float f) { return rint(clamp(f, -60.0f, 60.0f) * 16) * 0.0625f; }\n"},
    {RECORDS, "typedef struct { char c; ushort s; uint a[3]; long l; uchar4 v; } Record;\n"
              "typedef union { ulong l; uint i[2]; ushort s[4]; uchar b[8]; } Cell;\n"
              "Record turned(Record r, uint k) { Record t = r; t.a[k % 3] = r.s; t.s = r.a[1];\n"
              "    t.v = r.v.wxyz; return k & 4 ? t : r; }\n"},
    {BARRIERS, "#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)\n"
               "uint exchange(local uint *p, uint lid, uint v, uint k) { p[lid] = v; BARRIER;\n"
               "    v = p[(lid + k % 64) % GROUP]; BARRIER; return v; }\n"},
};

static const Fragment declarations[] = {
    {0, "    uint sum = $[0 id], u0 = $[n 3], u1 = $[in[0] pitch];\n"},
    {FLOATS, "    float f0 = x & 15, f1 = 0.5f;\n"},
    {ARRAYS, "    uint array[8] = {$k, id}, *cursor = array;\n"
             "    $[char uchar short] small[8] = {1, 2, 3, n};\n"},
    {RECORDS, "    Record record = {1, x, {2, n}, id, (uchar4)(4)};\n    Cell cell = {in[id]};\n"},
};

// These fold every variable into `sum`.
static const Fragment summaries[] = {
    {0, "    sum = sum * 31 + u0 * 7 + u1;\n"},
    {FLOATS, "    sum = sum * 31 + (int)(f0 * 16) * 2048 + (int)(f1 * 16);\n"},
    {ARRAYS, "    for (int k = 0; k < 8; k++) sum = sum * 31 + array[k] + small[k];\n"},
    {RECORDS, "    sum = sum * 31 + record.c + record.s + record.a[0] + record.a[1] * 3;\n"},
    {RECORDS, "    sum = sum * 31 + record.a[2] + (record.l >> 9) + as_uint(record.v);\n"},
    {RECORDS, "    sum = sum * 31 + cell.i[0] + cell.i[1] * 3;\n"},
};

static void write_fragments(Writer *writer, Scope scope, const Fragment *fragments, size_t count,
                            bool is_optional)
{
    for (size_t i = 0; i < count; i++) {
        if ((fragments[i].needs & ~scope.features) != 0) {
            continue;
        }
        if (is_optional) {
            write_site(writer, scope, fragments[i].text, "");
        } else {
            write_text(writer, scope, fragments[i].text);
        }
    }
}

static void write_declarations(Writer *writer, Scope scope)
{
    Arena *arena = writer->text.arena;
    write_fragments(writer, scope, declarations, COUNT_OF(declarations), false);
    for (unsigned i = 0; i < SCALAR_COUNT; i++) {
        scope.type = writer->scalars[i] = random_type(writer, scope.features, false);
        write_text(writer, scope,
                   text_format(arena, "    $T v%u = $[in[$p] in[$p] id n $k];\n", i));
    }
    for (unsigned i = 0; i < VECTOR_COUNT && (scope.features & VECTORS); i++) {
        scope.type = writer->vectors[i] = random_type(writer, scope.features, true);
        write_text(writer, scope,
                   text_format(arena, "    $T w%u = convert_$T(vload$w(x, in + $n));\n", i));
    }
}

static void write_summary(Writer *writer, Scope scope)
{
    Arena *arena = writer->text.arena;
    write_fragments(writer, scope, summaries, COUNT_OF(summaries), true);
    for (unsigned i = 0; i < SCALAR_COUNT; i++) {
        Text line = {.arena = arena};
        text_printf(&line, "    sum = sum * 31 + (uint)v%u", i);
        if (writer->scalars[i].size_log2 == 3) {
            text_printf(&line, " + (uint)(v%u >> 32) * 5", i);
        }
        text_append(&line, ";\n");
        write_site(writer, scope, text_string(&line), "");
    }
    for (unsigned i = 0; i < VECTOR_COUNT && (scope.features & VECTORS); i++) {
        for (unsigned k = 0; k < writer->vectors[i].width; k++) {
            write_site(writer, scope,
                       text_format(arena, "    sum = sum * 31 + (uint)w%u.s%u;\n", i, k), "");
        }
    }
}

static void write_helper(Writer *writer, Scope scope)
{
    scope.features &= ~(CALLS | RECORDS | VECTORS);
    scope.features |= MAY_RETURN | PAST_BARRIERS | (writer->helper_count > 0 ? CALLS : 0);
    scope.loop_depth = 2;
    text_printf(&writer->text, "ulong helper%u(global const uint *in, Index id, Index x, Index y, ",
                writer->helper_count);
    write_text(writer, scope,
               "int n, int pitch, int total,\n    $[uint uchar long] given, uint *result)\n{\n");
    write_declarations(writer, scope);
    text_append(&writer->text, "    v0 = given;\n");
    writer->statements_left = 2 + (int)random_below(writer, 4);
    write_statements(writer, scope, UINT32_MAX);
    write_summary(writer, scope);
    write_text(writer, scope, "    *result ^= sum;\n    return $a;\n}\n");
    writer->helper_count++;
}

static void write_kernel_head(Writer *writer, Scope scope, const RandomKernel *kernel)
{
    static const char *const ids[] = {"x", "y * pitch + x",
                                      "(get_global_id(2) * ROWS + y) * pitch + x"};
    text_printf(&writer->text,
                "kernel void run(global uint *out, global uint *twin, global uchar *bytes,\n"
                "    global ushort *shorts, global uint *counters, global const uint *in,\n"
                "    local uint *spare, int n, int pitch, int total, ulong wide)\n{\n"
                "    Index x = get_global_id(0), y = get_global_id(1), id = %s;\n",
                ids[kernel->dimensions - 1]);
    if (scope.features & BARRIERS) {
        write_text(
            writer, scope,
            "    local uint tile[GROUP];\n"
            "    $[int uint] lid = (get_local_id(2) * get_local_size(1) + get_local_id(1)) *\n"
            "        get_local_size(0) + get_local_id(0);\n");
    } else if (random_below(writer, 3) == 0) {
        write_site(writer, scope, "    if ($[id>=n x>=pitch-3 x<1||y<1||x>=n]) return;\n", "");
    }
}

static void write_kernel(Writer *writer, Scope scope, const RandomKernel *kernel)
{
    scope.features |= IN_KERNEL;
    write_kernel_head(writer, scope, kernel);
    write_declarations(writer, scope);
    int size = 2 + (int)random_below(writer, random_below(writer, 2) ? 8 : 24);
    if (scope.features & BARRIERS) {
        Scope converged = scope;
        converged.features |= CONVERGED | MAY_RETURN;
        writer->statements_left = size;
        write_statements(writer, converged, UINT32_MAX);
        size /= 4;
    }
    scope.features |= PAST_BARRIERS | MAY_RETURN;
    writer->statements_left = size;
    write_statements(writer, scope, UINT32_MAX);
    write_summary(writer, scope);
    write_site(writer, scope, "    out[$o] ^= sum;\n", "");
    if (scope.features & NARROW) {
        write_site(writer, scope, "    $[bytes shorts][$o] = sum;\n", "");
    }
    text_append(&writer->text, "}\n");
}

static void choose_range(Writer *writer, RandomKernel *kernel)
{
    static const size_t group_sizes[3][10][3] = {
        {{1}, {3}, {8}, {16}, {20}, {32}, {64}, {64}, {100}, {256}},
        {{1, 5}, {2, 2}, {3, 7}, {4, 4}, {8, 8}, {8, 4}, {16, 1}, {16, 16}, {32, 2}, {12, 4}},
        {{1, 1, 4},
         {2, 2, 2},
         {4, 4, 4},
         {3, 2, 5},
         {8, 2, 2},
         {16, 1, 2},
         {4, 1, 1},
         {8, 4, 1},
         {32, 2, 2},
         {5, 3, 1}},
    };
    kernel->dimensions = random_below(writer, 4) == 0 ? 1 : 1 + random_below(writer, 3);
    const size_t *group = group_sizes[kernel->dimensions - 1][random_below(writer, 10)];
    bool has_offset = random_below(writer, 4) == 0;
    for (unsigned i = 0; i < 3; i++) {
        bool is_used = i < kernel->dimensions;
        size_t groups =
            1 + random_below(writer, 12 / (kernel->dimensions * kernel->dimensions) + 1);
        kernel->local_size[i] = is_used ? group[i] : 1;
        kernel->global_size[i] = is_used ? group[i] * groups : 1;
        kernel->global_offset[i] = is_used && has_offset ? random_below(writer, 9) : 0;
    }
}

static size_t range_end(const RandomKernel *kernel, unsigned dimension)
{
    return kernel->global_offset[dimension] + kernel->global_size[dimension];
}

static RandomKernel choose_launch(Writer *writer, unsigned features)
{
    RandomKernel kernel = {.wide = next_random(&writer->random)};
    choose_range(writer, &kernel);
    kernel.needs_local_size = (features & GROUPS) || random_below(writer, 2);
    kernel.twin_is_out = random_below(writer, 4) == 0;
    unsigned padding = random_below(writer, 2) ? 0 : random_below(writer, 6);
    kernel.pitch = (int32_t)(range_end(&kernel, 0) + padding);
    kernel.total = kernel.pitch * (int32_t)(range_end(&kernel, 1) * range_end(&kernel, 2));
    kernel.n = kernel.total - (int32_t)random_below(writer, (unsigned)kernel.total);
    kernel.input_words = 128 * (size_t)kernel.pitch + 16 * (size_t)kernel.total + 1024;
    return kernel;
}

RandomKernel generate_kernel(Arena *arena, const Recipe *recipe)
{
    Writer writer = {.text.arena = arena, .recipe = recipe, .random = recipe->seed};
    Scope scope = {.features = VARYING, .type = {2, false, 1}};
    for (unsigned feature = 1; feature <= LAST_FEATURE; feature *= 2) {
        unsigned chance = feature & (LOOPS | JUMPS) ? 8 : 4;
        scope.features |= random_below(&writer, 10) < chance ? feature : 0;
    }
    scope.features |= scope.features & BARRIERS ? GROUPS : 0;
    writer.interleaves_slots = random_below(&writer, 3) == 0;
    RandomKernel kernel = choose_launch(&writer, scope.features);

    text_printf(&writer.text, "#define GROUP %zu\n#define ROWS %zu\n", group_size_of(&kernel),
                range_end(&kernel, 1));
    write_text(&writer, scope, "typedef $[int int uint size_t] Index;\n");
    write_fragments(&writer, scope, prelude, COUNT_OF(prelude), false);
    for (unsigned count = scope.features & CALLS ? 1 + random_below(&writer, 2) : 0; count > 0;
         count--) {
        write_helper(&writer, scope);
    }
    write_kernel(&writer, scope, &kernel);
    kernel.source = text_string(&writer.text);
    kernel.site_count = MIN(writer.site_count, SITE_LIMIT);
    return kernel;
}
