// Expands the templates that the library is written in. docs/builtins.md describes them.
#pragma once

#include "support/text.h"

enum {
    TEMPLATE_MACRO_LIMIT = 384,
    TEMPLATE_VARIABLE_LIMIT = 5,
    TEMPLATE_VALUE_LIMIT = 32,
    TEMPLATE_WORD_LIMIT = 96,
};

// A piece of the library's text.
typedef struct Span {
    const char *start;
    const char *end;
} Span;

// The `#define NAME TEXT` lines.
typedef struct TemplateMacros {
    Span names[TEMPLATE_MACRO_LIMIT];
    Span texts[TEMPLATE_MACRO_LIMIT];
    size_t count;
} TemplateMacros;

typedef struct TemplateVariable {
    char letter;
    Span values[TEMPLATE_VALUE_LIMIT];
    size_t value_count;
} TemplateVariable;

// What a `#pragma each` line lists. Its instances are numbered, the last variable changing fastest.
typedef struct Template {
    const TemplateMacros *macros;
    TemplateVariable variables[TEMPLATE_VARIABLE_LIMIT];
    size_t variable_count;
} Template;

typedef struct TemplateWord {
    char text[TEMPLATE_WORD_LIMIT];
    size_t length;
} TemplateWord;

bool template_is_word_character(char character);

// `line` is what follows "#define".
void template_add_macro(TemplateMacros *macros, Span line);

// `line` is what follows "#pragma each". If it is empty, there is one instance.
void template_parse(Template *template, const TemplateMacros *macros, Span line);

// Forgets the variables that a word does not use, so that each instance spells it differently.
void template_keep_variables_of(Template *template, Span word);

size_t template_instance_count(const Template *template);
TemplateWord template_expand_word(const Template *template, size_t instance, Span word);
void template_expand(const Template *template, size_t instance, Span source, Text *output);
