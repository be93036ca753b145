#include "spec.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "scanner.h"
#include "support/text.h"

static const ElementType element_types[] = {
    {"char", ELEMENT_SIGNED, 1},     {"uchar", ELEMENT_UNSIGNED, 1}, {"short", ELEMENT_SIGNED, 2},
    {"ushort", ELEMENT_UNSIGNED, 2}, {"int", ELEMENT_SIGNED, 4},     {"uint", ELEMENT_UNSIGNED, 4},
    {"long", ELEMENT_SIGNED, 8},     {"ulong", ELEMENT_UNSIGNED, 8}, {"float", ELEMENT_FLOAT, 4},
    {"double", ELEMENT_FLOAT, 8},
};

double element_to_double(const ElementType *type, uint64_t bits)
{
    float single;
    double wide;
    memcpy(&single, &bits, sizeof single);
    memcpy(&wide, &bits, sizeof wide);
    return type->size == sizeof single ? single : wide;
}

static Element from_double(const ElementType *type, double wide)
{
    Element element = {0};
    float single = (float)wide;
    memcpy(&element.bits, type->size == sizeof single ? (void *)&single : &wide, type->size);
    return element;
}

static Element from_integer(const ElementType *type, int64_t value)
{
    if (type->kind == ELEMENT_FLOAT) {
        return from_double(type, (double)value);
    }
    return (Element){.bits = (uint64_t)value};
}

static double parse_double(Scanner *scanner)
{
    char *end = NULL;
    double value = strtod(scanner->at, &end);
    if (end == scanner->at) {
        scanner_fail(scanner, "a number");
    }
    scanner->at = end;
    return value;
}

static bool starts_range(const Scanner *scanner)
{
    return strncmp(scanner->at + strspn(scanner->at, "-0123456789"), "..", 2) == 0;
}

static void parse_range(Scanner *scanner, const ElementType *type, Elements *elements)
{
    int64_t value = (int64_t)scanner_integer(scanner);
    scanner_expect(scanner, "..");
    int64_t last = (int64_t)scanner_integer(scanner);
    int64_t step = last < value ? -1 : 1;
    for (; value != last + step; value += step) {
        ARRAY_PUSH(scanner->arena, elements, from_integer(type, value));
    }
}

static void parse_formula(Scanner *scanner, const ElementType *type, Elements *elements)
{
    Scanner formula = *scanner;
    scanner_formula(scanner, 0);
    scanner_expect(scanner, "}");
    scanner_expect(scanner, "*");
    uint64_t count = scanner_integer(scanner);
    for (uint64_t i = 0; i < count; i++) {
        Scanner again = formula;
        ARRAY_PUSH(scanner->arena, elements,
                   from_integer(type, scanner_formula(&again, (int64_t)i)));
    }
}

static Element parse_element(Scanner *scanner, const ElementType *type)
{
    if (scanner_accept(scanner, "?")) {
        return (Element){.is_any = true};
    }
    if (scanner_accept(scanner, "_")) {
        return (Element){.bits = FILLER_BITS};
    }
    if (type->kind == ELEMENT_FLOAT) {
        return from_double(type, parse_double(scanner));
    }
    return (Element){.bits = scanner_integer(scanner)};
}

static bool starts_item(Scanner *scanner)
{
    char c = scanner_peek(scanner);
    Scanner ahead = *scanner;
    if (c == '\0' || scanner_accept(&ahead, "->")) {
        return false;
    }
    return isdigit((unsigned char)c) || strchr("-({?_", c) || scanner_accept(&ahead, "inf") ||
           scanner_accept(&ahead, "nan");
}

static void parse_list(Scanner *scanner, const ElementType *type, Elements *elements)
{
    do {
        size_t first = elements->count;
        if (scanner_accept(scanner, "(")) {
            parse_list(scanner, type, elements);
            scanner_expect(scanner, ")");
        } else if (scanner_accept(scanner, "{")) {
            parse_formula(scanner, type, elements);
        } else if (starts_range(scanner)) {
            parse_range(scanner, type, elements);
        } else {
            ARRAY_PUSH(scanner->arena, elements, parse_element(scanner, type));
        }
        size_t repeats = scanner_accept(scanner, "*") ? (size_t)scanner_integer(scanner) : 1;
        size_t end = first + (elements->count - first) * repeats;
        for (size_t i = first; elements->count < end; i++) {
            ARRAY_PUSH(scanner->arena, elements, elements->items[i]);
        }
    } while (starts_item(scanner));
}

static Argument parse_typed_argument(Scanner *scanner, ArgumentKind kind)
{
    for (size_t i = 0; i < COUNT_OF(element_types); i++) {
        if (scanner_accept(scanner, element_types[i].name)) {
            Argument argument = {.kind = kind, .type = &element_types[i]};
            parse_list(scanner, argument.type, &argument.before);
            argument.after = argument.before;
            return argument;
        }
    }
    scanner_fail(scanner, "a scalar type");
}

static Argument parse_output(Scanner *scanner, bool is_input_too)
{
    Argument argument = parse_typed_argument(scanner, ARGUMENT_BUFFER);
    if (is_input_too) {
        scanner_expect(scanner, "->");
        argument.after = (Elements){0};
        parse_list(scanner, argument.type, &argument.after);
    } else {
        argument.before = (Elements){0};
        while (argument.before.count < argument.after.count) {
            ARRAY_PUSH(scanner->arena, &argument.before, (Element){.bits = FILLER_BITS});
        }
    }
    if (argument.after.count != argument.before.count) {
        scanner_fail(scanner, "as many values after `->` as before it");
    }
    if (scanner_accept(scanner, "within")) {
        argument.tolerance = parse_double(scanner);
    }
    return argument;
}

static Argument parse_argument(Scanner *scanner, const Test *test)
{
    if (scanner_accept(scanner, "value")) {
        return parse_typed_argument(scanner, ARGUMENT_VALUE);
    }
    if (scanner_accept(scanner, "in")) {
        return parse_typed_argument(scanner, ARGUMENT_BUFFER);
    }
    if (scanner_accept(scanner, "out")) {
        return parse_output(scanner, false);
    }
    if (scanner_accept(scanner, "inout")) {
        return parse_output(scanner, true);
    }
    if (scanner_accept(scanner, "local")) {
        return (Argument){.kind = ARGUMENT_LOCAL, .number = (size_t)scanner_integer(scanner)};
    }
    if (scanner_accept(scanner, "same")) {
        Argument same = {.kind = ARGUMENT_SAME, .number = (size_t)scanner_integer(scanner)};
        if (same.number >= test->arguments.count) {
            scanner_fail(scanner, "the number of an earlier argument");
        }
        return same;
    }
    if (!scanner_accept(scanner, "null")) {
        scanner_fail(scanner, "an argument");
    }
    return (Argument){.kind = ARGUMENT_NULL};
}

static unsigned parse_sizes(Scanner *scanner, size_t sizes[3])
{
    unsigned count = 0;
    do {
        sizes[count++] = (size_t)scanner_integer(scanner);
    } while (count < 3 && isdigit((unsigned char)scanner_peek(scanner)));
    return count;
}

static Test parse_test(Scanner *scanner)
{
    Test test = {.kernel = scanner_word(scanner), .line = scanner->line};
    scanner_expect(scanner, ":");
    scanner_expect(scanner, "global");
    test.dimensions = parse_sizes(scanner, test.global_size);
    while (scanner_accept(scanner, ",")) {
        if (scanner_accept(scanner, "local")) {
            parse_sizes(scanner, test.local_size);
        } else if (scanner_accept(scanner, "offset")) {
            parse_sizes(scanner, test.offset);
        } else {
            scanner_expect(scanner, "requires");
            test.requirement = scanner_word(scanner);
        }
    }
    while (scanner_peek(scanner) != '\0') {
        Argument argument = parse_argument(scanner, &test);
        ARRAY_PUSH(scanner->arena, &test.arguments, argument);
    }
    return test;
}

static const char *after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

// The rest of this line, and the indented comment lines that follow it.
static char *continued_text(Arena *arena, const char *rest)
{
    Text text = {.arena = arena};
    while (rest) {
        text_printf(&text, "%.*s ", (int)strcspn(rest, "\n"), rest);
        rest = after_prefix(next_line(rest), "//  ");
    }
    return text.data;
}

TestFile parse_test_file(Arena *arena, const char *source)
{
    TestFile file = {.options = ""};
    Scanner scanner = {.arena = arena, .line = 1};
    for (const char *line = source; *line; line = next_line(line), scanner.line++) {
        const char *test = after_prefix(line, "// test ");
        const char *options = after_prefix(line, "// options: ");
        const char *requirement = after_prefix(line, "// requires: ");
        if (test) {
            scanner.at = continued_text(arena, test);
            Test parsed = parse_test(&scanner);
            ARRAY_PUSH(arena, &file.tests, parsed);
        } else if (options) {
            file.options = continued_text(arena, options);
        } else if (requirement) {
            scanner.at = requirement;
            file.requirement = scanner_word(&scanner);
        }
    }
    if (file.tests.count == 0) {
        arena_fail(arena, "the file has no test");
    }
    return file;
}
