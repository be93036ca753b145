// Chooses rules and fills in their placeholders, from left to right.
#include "grammar.h"

#include <inttypes.h>
#include <string.h>

enum {
    DEEPEST_BLOCK = 4,
    DEEPEST_LOOP = 3,
    JUMP_PERMISSIONS = MAY_BREAK | MAY_CONTINUE | MAY_GOTO | MAY_RETURN,
};

static const IntegerType uint_type = {2, false, 1};

uint64_t next_random(uint64_t *state)
{
    uint64_t value = *state += 0x9E3779B97F4A7C15;
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
    value = (value ^ value >> 27) * 0x94D049BB133111EB;
    return value ^ value >> 31;
}

unsigned random_below(Writer *writer, unsigned bound)
{
    return (unsigned)(next_random(&writer->random) % bound);
}

IntegerType random_type(Writer *writer, unsigned features, bool is_vector)
{
    static const unsigned widths[] = {2, 2, 2, 3, 3, 4, 4, 4, 4, 8};
    IntegerType type = {.size_log2 = random_below(writer, 5)};
    if (!(features & (type.size_log2 < 2 ? NARROW : WIDE)) || type.size_log2 == 4) {
        type.size_log2 = 2;
    }
    type.is_signed = random_below(writer, 2);
    type.width = is_vector ? widths[random_below(writer, COUNT_OF(widths))] : 1;
    return type;
}

static const Rule *choose_rule(Writer *writer, const RuleSet *set, unsigned features)
{
    const Rule *chosen = NULL;
    unsigned total = 0;
    for (const Rule *rule = set->rules; rule < set->rules + set->count; rule++) {
        if ((rule->needs & ~features) == 0) {
            total += rule->weight;
            chosen = random_below(writer, total) < rule->weight ? rule : chosen;
        }
    }
    return chosen;
}

// An omitted site is still generated, so that the rest of the kernel stays as it is.
void write_site(Writer *writer, Scope scope, const char *text, const char *if_omitted)
{
    uint32_t site = writer->site_count++;
    size_t start = writer->text.length;
    write_text(writer, scope, text);
    if (site < SITE_LIMIT && (writer->recipe->omitted[site / 8] >> site % 8 & 1)) {
        writer->text.length = start;
        text_append(&writer->text, if_omitted);
    }
}

// Expressions

static void write_type(Writer *writer, IntegerType type)
{
    static const char *const names[] = {"char", "short", "int", "long"};
    text_printf(&writer->text, "%s%s", type.is_signed ? "" : "u", names[type.size_log2]);
    if (type.width > 1) {
        text_printf(&writer->text, "%u", type.width);
    }
}

static void write_choice(Writer *writer, Scope scope, const RuleSet *leaves, const RuleSet *rules,
                         const char *if_omitted)
{
    bool is_leaf = scope.expression_depth == 0 || random_below(writer, 4) == 0;
    scope.expression_depth -= scope.expression_depth > 0;
    const Rule *rule = choose_rule(writer, is_leaf ? leaves : rules, scope.features);
    text_append(&writer->text, "(");
    write_site(writer, scope, rule->text, if_omitted);
    text_append(&writer->text, ")");
}

static void write_integer(Writer *writer, Scope scope, IntegerType type)
{
    scope.type = type;
    write_text(writer, scope, type.width > 1 ? "(($T)" : "($T)");
    if (type.width > 1) {
        write_choice(writer, scope, &vector_leaves, &vector_rules, "1");
        text_append(&writer->text, ")");
    } else {
        write_choice(writer, scope, &scalar_leaves, &scalar_rules, "1");
    }
}

static void write_condition(Writer *writer, Scope scope)
{
    scope.type = random_type(writer, scope.features, false);
    write_choice(writer, scope, &condition_leaves, &condition_rules, "1");
}

// Mostly small, or beside a power of two, where mistakes gather.
static void write_constant(Writer *writer, IntegerType type)
{
    unsigned bits = 8U << type.size_log2;
    uint64_t value = next_random(&writer->random);
    unsigned kind = random_below(writer, 4);
    if (kind < 2) {
        value = value % 12 - 2;
    } else if (kind == 2) {
        unsigned power = value % 2 ? bits - 1 : random_below(writer, bits);
        value = ((uint64_t)1 << power) - random_below(writer, 2);
    }
    type.width = 1;
    text_append(&writer->text, "(");
    write_type(writer, type);
    text_printf(&writer->text, ")0x%" PRIx64, value & UINT64_MAX >> (64 - bits));
}

static void write_components(Writer *writer, unsigned count)
{
    unsigned vector = random_below(writer, VECTOR_COUNT);
    text_printf(&writer->text, "w%u.s", vector);
    for (unsigned i = 0; i < count; i++) {
        text_printf(&writer->text, "%u", random_below(writer, writer->vectors[vector].width));
    }
}

static void write_counter(Writer *writer, Scope scope)
{
    const Counter *chosen = NULL;
    unsigned seen = 0;
    for (const Counter *counter = scope.counters; counter; counter = counter->outer) {
        if ((counter->is_uniform || (scope.features & VARYING)) &&
            random_below(writer, ++seen) == 0) {
            chosen = counter;
        }
    }
    if (chosen) {
        text_printf(&writer->text, "(int)i%u", chosen->name);
    } else {
        text_append(&writer->text, "1");
    }
}

static void write_variable(Writer *writer, Scope scope)
{
    unsigned choice = random_below(writer, SCALAR_COUNT + 2);
    if (!(scope.features & VARYING) || choice == SCALAR_COUNT) {
        write_text(writer, scope, "$[u0 u1]");
    } else if (choice > SCALAR_COUNT) {
        text_append(&writer->text, "sum");
    } else {
        text_printf(&writer->text, "v%u", choice);
    }
}

static void write_own_index(Writer *writer, Scope scope)
{
    write_text(writer, scope, writer->interleaves_slots ? "id * 4 + " : "id + total * ");
    write_text(writer, scope, scope.expression_depth ? "$[0 0 1 2 3 ($i&3) ($u&3)]" : "$[0 1 2 3]");
}

static void write_expression_part(Writer *writer, Scope scope, char placeholder)
{
    switch (placeholder) {
    case 'e':
        write_integer(writer, scope, scope.type);
        break;
    case 'a':
        write_integer(writer, scope, random_type(writer, scope.features, false));
        break;
    case 'u':
        write_integer(writer, scope, uint_type);
        break;
    case 'c':
        write_condition(writer, scope);
        break;
    case 'g':
        scope.expression_depth = 0;
        write_choice(writer, scope, &float_leaves, &float_rules, "1.0f");
        break;
    case 'f':
        write_choice(writer, scope, &float_leaves, &float_rules, "1.0f");
        break;
    case 'p':
        write_site(writer, scope, choose_rule(writer, &index_rules, scope.features)->text, "0");
        break;
    case 'o':
        write_own_index(writer, scope);
        break;
    case 'k':
        write_constant(writer, scope.type);
        break;
    case 'd':
        write_text(writer, scope, "$[1 2 3 4 7 8 10 16 255 641 65536 -2 -3 -8]");
        break;
    case 'n':
        text_printf(&writer->text, "%u", random_below(writer, 8));
        break;
    case 'r':
        write_variable(writer, scope);
        break;
    case 'z':
        write_components(writer, scope.type.width);
        break;
    case 'i':
        write_counter(writer, scope);
        break;
    case 'w':
        text_printf(&writer->text, "%u", scope.type.width);
        break;
    default: // a type
        scope.type.is_signed = placeholder == 'T' ? scope.type.is_signed : placeholder == 'S';
        scope.type.size_log2 = MAX(scope.type.size_log2, placeholder == 'W' ? 2U : 0U);
        write_type(writer, scope.type);
    }
}

// Statements

// The scope of the blocks of the statement being written.
static Scope inner_scope(Scope scope, Counter *counter)
{
    unsigned gives = scope.statement->gives;
    // Once items part ways, a jump out would take some of them past a barrier.
    if ((scope.features & CONVERGED) && !scope.is_uniform) {
        scope.features &= ~(CONVERGED | JUMP_PERMISSIONS);
    }
    scope.features |= gives & ~MAY_LOOP;
    scope.features |= gives & MAY_CONTINUE ? MAY_BREAK : 0;
    scope.jump_label = gives & MAY_GOTO ? scope.name : scope.jump_label;
    if (gives & (MAY_CONTINUE | MAY_LOOP)) {
        *counter = (Counter){scope.name, scope.is_uniform, scope.counters};
        scope.counters = counter;
        scope.loop_depth += scope.statement->needs & MAY_LOOP_LONG ? 2 : 1;
    }
    scope.block_depth++;
    return scope;
}

static void write_block(Writer *writer, Scope scope)
{
    Counter counter;
    text_append(&writer->text, "{\n");
    write_statements(writer, inner_scope(scope, &counter), 1 + random_below(writer, 3));
    text_printf(&writer->text, "%*s}", 4 * (int)(scope.block_depth + 1), "");
}

// A statement that jumps is uniform wherever a barrier may follow.
static bool choose_uniformity(Writer *writer, const Rule *rule, unsigned features)
{
    if (rule->gives & TILE_READABLE) {
        return false;
    }
    bool must_be_uniform =
        (rule->gives & CONVERGED) || ((rule->needs & JUMP_PERMISSIONS) && (features & CONVERGED));
    return must_be_uniform || random_below(writer, 2);
}

void write_statements(Writer *writer, Scope scope, unsigned count)
{
    scope.features &= ~(MAY_NEST | MAY_LOOP | MAY_LOOP_LONG);
    if (scope.features & LOOPS) {
        scope.features |= scope.loop_depth < DEEPEST_LOOP ? MAY_LOOP : 0;
        scope.features |= scope.loop_depth == 0 ? MAY_LOOP_LONG : 0;
    }
    for (unsigned i = 0; i < count && (i == 0 || writer->statements_left > 0); i++) {
        bool may_nest = writer->statements_left-- > 0 && scope.block_depth < DEEPEST_BLOCK;
        scope.statement =
            choose_rule(writer, &statement_rules, scope.features | (may_nest ? MAY_NEST : 0));
        scope.name = writer->name_count++;
        scope.is_uniform = choose_uniformity(writer, scope.statement, scope.features);
        scope.expression_depth = 1 + random_below(writer, 3);
        const char *line = text_format(writer->text.arena, "%*s%s\n",
                                       4 * (int)(scope.block_depth + 1), "", scope.statement->text);
        write_site(writer, scope, line, "");
    }
}

// Returns false if the placeholder is not a statement's.
static bool write_statement_part(Writer *writer, Scope *scope, char placeholder)
{
    Scope control = *scope;
    control.expression_depth = MIN(control.expression_depth, 2);
    control.features &= ~(scope->is_uniform ? VARYING : 0);
    unsigned choice = 0;
    switch (placeholder) {
    case 'b':
        write_block(writer, *scope);
        return true;
    case 'C':
        write_condition(writer, control);
        return true;
    case 'E':
        write_integer(writer, control, uint_type);
        return true;
    case 'v':
        choice = random_below(writer, SCALAR_COUNT);
        scope->type = writer->scalars[choice];
        text_printf(&writer->text, "v%u", choice);
        return true;
    case 'V':
        choice = random_below(writer, VECTOR_COUNT);
        scope->type = writer->vectors[choice];
        text_printf(&writer->text, "w%u", choice);
        return true;
    case 'I':
        text_printf(&writer->text, "i%u", scope->name);
        return true;
    case 'L':
    case 'J':
        text_printf(&writer->text, "label%u", placeholder == 'L' ? scope->name : scope->jump_label);
        return true;
    case 'h':
        text_printf(&writer->text, "helper%u", random_below(writer, writer->helper_count));
        return true;
    case 'R':
        write_text(writer, *scope, scope->features & IN_KERNEL ? "return;" : "return $a;");
        return true;
    default:
        return false;
    }
}

// `at` is inside the opening bracket. Returns what follows the closing one.
static const char *write_one_word(Writer *writer, Scope scope, const char *at)
{
    const char *chosen = "";
    unsigned count = 0;
    int depth = 1;
    for (const char *word = at; depth > 0; at++) {
        depth += (*at == '[') - (*at == ']');
        if (depth == 0 || (depth == 1 && *at == ' ')) {
            if (random_below(writer, ++count) == 0) {
                chosen = arena_copy_text(writer->text.arena, word, (size_t)(at - word));
            }
            word = at + 1;
        }
    }
    write_text(writer, scope, chosen);
    return at;
}

void write_text(Writer *writer, Scope scope, const char *text)
{
    for (;;) {
        size_t length = strcspn(text, "$");
        text_append_bytes(&writer->text, text, length);
        if (text[length] == '\0') {
            return;
        }
        char placeholder = text[length + 1];
        text += length + 2;
        if (placeholder == '[') {
            text = write_one_word(writer, scope, text);
        } else if (!write_statement_part(writer, &scope, placeholder)) {
            write_expression_part(writer, scope, placeholder);
        }
    }
}
