// Text is expanded a word at a time. First each `$X` in the word becomes the value of the variable
// X, and each `$traitX` a trait of that value; then the word is replaced if it names a macro.
// The library is fixed at build time and a test expands all of it, so its faults are assertions.
#include "compiler/builtins/template.h"

#include <assert.h>
#include <string.h>

enum {
    WIDTH_VARIABLE = 'N',
    COMPONENT_VARIABLE = 'K', // a line that uses it is repeated for each component
};

// A row for each scalar type, under a row that names the traits.
static const char *const type_traits[][8] = {
    {"", "u", "i", "wider", "bits", "min", "max", "block"},
    {"char", "uchar", "char", "short", "8", "(-128)", "127"},
    {"uchar", "uchar", "char", "ushort", "8", "0", "255", "uc"},
    {"short", "ushort", "short", "int", "16", "(-32768)", "32767"},
    {"ushort", "ushort", "short", "uint", "16", "0", "65535", "us"},
    {"int", "uint", "int", "long", "32", "(-0x7fffffff - 1)", "0x7fffffff"},
    {"uint", "uint", "int", "ulong", "32", "0u", "0xffffffffu", "ui"},
    {"long", "ulong", "long", NULL, "64", "(-0x7fffffffffffffffL - 1)", "0x7fffffffffffffffL"},
    {"ulong", "ulong", "long", NULL, "64", "0UL", "0xffffffffffffffffUL", "ul"},
    {"half", "ushort", "short", "float", "16", "0x1p-14h", "0x1.ffcp15h"},
    {"float", "uint", "int", "double", "32", "0x1p-126f", "0x1.fffffep127f"},
    {"double", "ulong", "long", NULL, "64", "0x1p-1022", "0x1.fffffffffffffp1023"},
};

static const char *const component_numbers[] = {"0", "1", "2",  "3",  "4",  "5",  "6",  "7",
                                                "8", "9", "10", "11", "12", "13", "14", "15"};

// One instance of a template, and within it one repetition of a line.
typedef struct Binding {
    const Template *template;
    size_t instance;
    size_t component;
} Binding;

static size_t span_length(Span span)
{
    return (size_t)(span.end - span.start);
}

static Span span_of(const char *string)
{
    return (Span){string, string + strlen(string)};
}

static bool spans_equal(Span a, Span b)
{
    return span_length(a) == span_length(b) && memcmp(a.start, b.start, span_length(a)) == 0;
}

static bool is_capital(char character)
{
    return character >= 'A' && character <= 'Z';
}

bool template_is_word_character(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= '0' && character <= '9') ||
           is_capital(character) || character == '_' || character == '$';
}

// Takes the text up to the next space off the front of `rest`.
static Span take_field(Span *rest)
{
    while (rest->start < rest->end && *rest->start == ' ') {
        rest->start++;
    }
    const char *start = rest->start;
    while (rest->start < rest->end && *rest->start != ' ') {
        rest->start++;
    }
    return (Span){start, rest->start};
}

// Takes the text up to the next separator off the front of `rest`, and drops the separator.
static Span take_until(Span *rest, char separator)
{
    const char *found = memchr(rest->start, separator, span_length(*rest));
    Span taken = {rest->start, found ? found : rest->end};
    rest->start = found ? found + 1 : rest->end;
    return taken;
}

static const Span *find_macro(const TemplateMacros *macros, Span word)
{
    if (span_length(word) == 0 || !is_capital(*word.start)) {
        return NULL;
    }
    for (size_t i = 0; i < macros->count; i++) {
        if (spans_equal(macros->names[i], word)) {
            return &macros->texts[i];
        }
    }
    return NULL;
}

void template_add_macro(TemplateMacros *macros, Span line)
{
    assert(macros->count < TEMPLATE_MACRO_LIMIT);
    macros->names[macros->count] = take_field(&line);
    assert(!find_macro(macros, macros->names[macros->count]));
    const char *comment = memmem(line.start, span_length(line), "//", 2);
    macros->texts[macros->count] =
        (Span){MIN(line.start + 1, line.end), comment ? comment : line.end};
    macros->count++;
}

static void add_values(TemplateVariable *variable, const TemplateMacros *macros, Span list)
{
    for (Span value = take_field(&list); span_length(value) > 0; value = take_field(&list)) {
        const Span *set = find_macro(macros, value);
        if (set) {
            add_values(variable, macros, *set);
            continue;
        }
        assert(variable->value_count < TEMPLATE_VALUE_LIMIT);
        bool is_empty = spans_equal(value, span_of("\"\""));
        variable->values[variable->value_count++] = is_empty ? span_of("") : value;
    }
}

void template_parse(Template *template, const TemplateMacros *macros, Span line)
{
    template->macros = macros;
    template->variable_count = 0;
    while (line.start < line.end) {
        assert(template->variable_count < TEMPLATE_VARIABLE_LIMIT);
        TemplateVariable *variable = &template->variables[template->variable_count++];
        Span clause = take_until(&line, ',');
        variable->letter = *take_field(&clause).start;
        take_field(&clause); // "in"
        variable->value_count = 0;
        add_values(variable, macros, clause);
    }
}

static bool uses_variable(Span text, char letter)
{
    while (text.start < text.end) {
        take_until(&text, '$');
        while (text.start < text.end && !is_capital(*text.start)) {
            text.start++; // past the name of a trait
        }
        if (text.start < text.end && *text.start == letter) {
            return true;
        }
    }
    return false;
}

void template_keep_variables_of(Template *template, Span word)
{
    for (size_t i = 0; i < template->variable_count; i++) {
        if (!uses_variable(word, template->variables[i].letter)) {
            template->variables[i].value_count = 1;
        }
    }
}

size_t template_instance_count(const Template *template)
{
    size_t count = 1;
    for (size_t i = 0; i < template->variable_count; i++) {
        count *= template->variables[i].value_count;
    }
    return count;
}

static Span value_of(const Binding *binding, char letter)
{
    size_t number = binding->instance;
    for (size_t i = binding->template->variable_count; i-- > 0;) {
        const TemplateVariable *variable = &binding->template->variables[i];
        if (variable->letter == letter) {
            return variable->values[number % variable->value_count];
        }
        number /= variable->value_count;
    }
    assert(letter == COMPONENT_VARIABLE);
    return span_of(component_numbers[binding->component]);
}

static Span trait_of(const Binding *binding, Span trait, Span type)
{
    // A comparison gives int for scalars, and for vectors an integer as wide as the components.
    if (spans_equal(trait, span_of("test"))) {
        bool is_scalar = span_length(value_of(binding, WIDTH_VARIABLE)) == 0;
        return is_scalar ? span_of("int") : trait_of(binding, span_of("i"), type);
    }
    size_t row = 1;
    while (row + 1 < COUNT_OF(type_traits) && !spans_equal(type, span_of(type_traits[row][0]))) {
        row++;
    }
    size_t column = 1;
    while (column + 1 < COUNT_OF(type_traits[0]) &&
           !spans_equal(trait, span_of(type_traits[0][column]))) {
        column++;
    }
    assert(spans_equal(type, span_of(type_traits[row][0])));
    assert(spans_equal(trait, span_of(type_traits[0][column])) && type_traits[row][column]);
    return span_of(type_traits[row][column]);
}

static void append_to_word(TemplateWord *word, Span piece)
{
    assert(word->length + span_length(piece) < TEMPLATE_WORD_LIMIT);
    memcpy(word->text + word->length, piece.start, span_length(piece));
    word->length += span_length(piece);
    word->text[word->length] = '\0';
}

static TemplateWord substitute(const Binding *binding, Span rest)
{
    TemplateWord word = {.length = 0};
    append_to_word(&word, take_until(&rest, '$'));
    while (rest.start < rest.end) {
        Span trait = {rest.start, rest.start};
        while (!is_capital(*trait.end)) {
            trait.end++;
        }
        Span value = value_of(binding, *trait.end);
        append_to_word(&word, span_length(trait) > 0 ? trait_of(binding, trait, value) : value);
        rest.start = trait.end + 1;
        append_to_word(&word, take_until(&rest, '$'));
    }
    return word;
}

TemplateWord template_expand_word(const Template *template, size_t instance, Span word)
{
    return substitute(&(Binding){template, instance, 0}, word);
}

static void expand_words(const Binding *binding, Span rest, Text *output)
{
    while (rest.start < rest.end) {
        bool is_word = template_is_word_character(*rest.start);
        Span run = {rest.start, rest.start};
        while (run.end < rest.end && template_is_word_character(*run.end) == is_word) {
            run.end++;
        }
        rest.start = run.end;

        TemplateWord word;
        if (memchr(run.start, '$', span_length(run))) {
            word = substitute(binding, run);
            run = (Span){word.text, word.text + word.length};
        }
        const Span *macro = find_macro(binding->template->macros, run);
        if (macro) {
            expand_words(binding, *macro, output);
        } else {
            text_append_bytes(output, run.start, span_length(run));
        }
    }
}

static size_t component_count(const Binding *binding)
{
    Span width = value_of(binding, WIDTH_VARIABLE);
    size_t count = 0;
    for (const char *digit = width.start; digit < width.end; digit++) {
        count = count * 10 + (size_t)(*digit - '0');
    }
    return count;
}

void template_expand(const Template *template, size_t instance, Span source, Text *output)
{
    Binding binding = {template, instance, 0};
    while (source.start < source.end) {
        Span line = take_until(&source, '\n');
        const char *comment = memmem(line.start, span_length(line), "//", 2);
        line.end = comment ? comment : line.end;
        size_t count = uses_variable(line, COMPONENT_VARIABLE) ? component_count(&binding) : 1;
        for (binding.component = 0; binding.component < count; binding.component++) {
            expand_words(&binding, line, output);
        }
        text_append(output, "\n");
    }
}
