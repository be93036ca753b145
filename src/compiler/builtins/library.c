// Finds functions in the library's text, which the build embeds.
//
// The text is laid out as clang-format leaves it: a function's head starts in the first column, and
// so do the braces round its body and the last line of a typedef or an enumerator. One scan of the
// lines makes an index from the hash of each name to its definitions. A definition is expanded only
// when a program uses its name.
#include "compiler/builtins/library.h"

#include <assert.h>
#include <pthread.h>
#include <string.h>

#include "compiler/builtins/template.h"
#include "support/hash.h"

enum {
    DEFINITION_LIMIT = 1024,
    SLOT_COUNT = 4096,
};

typedef struct Definition {
    Span each; // its `#pragma each` line, or nothing
    Span head;
    Span name;
    Span body;
} Definition;

typedef struct Slot {
    uint32_t name_hash;
    uint32_t definition; // counted from 1; 0 in a free slot
} Slot;

typedef struct Index {
    TemplateMacros macros;
    Definition definitions[DEFINITION_LIMIT];
    uint32_t definition_count;
    Slot slots[SLOT_COUNT]; // open addressing; a name has one slot for each of its definitions
    size_t used_slot_count;
} Index;

typedef struct Instance {
    const Definition *definition;
    size_t number;
} Instance;

static const char library_text[] = {
#include "library_text.inc"
};

static Index library_index;
static pthread_once_t library_index_once = PTHREAD_ONCE_INIT;

// Takes `prefix` off the front of the line, if it is there.
static bool take_prefix(Span *line, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncmp(line->start, prefix, length) != 0) {
        return false;
    }
    line->start += length;
    return true;
}

static Span word_before(const char *end)
{
    Span name = {end, end};
    while (template_is_word_character(name.start[-1])) {
        name.start--;
    }
    return name;
}

// The last word before the value of an enumerator, or before the end of a typedef.
static Span name_in_declaration(const char *head, const char *end)
{
    const char *equals = memchr(head, '=', (size_t)(end - head));
    return word_before(equals ? equals - 1 : end - 1);
}

static void add_definition(Index *index, Definition *next)
{
    assert(index->definition_count < DEFINITION_LIMIT);
    index->definitions[index->definition_count++] = *next;
    *next = (Definition){0};
}

static void scan_text(Index *index)
{
    Definition next = {0};
    for (const char *start = library_text; *start != '\0';) {
        Span line = {start, strchr(start, '\n')};
        start = line.end + 1;
        if (*line.start == '#') {
            if (take_prefix(&line, "#define ")) {
                template_add_macro(&index->macros, line);
            } else if (take_prefix(&line, "#pragma each ")) {
                next.each = line;
            }
        } else if (*line.start == '{') {
            next.head.end = line.start;
            next.body.start = line.start;
        } else if (*line.start == '}' && next.body.start) {
            next.body.end = line.end;
            next.name = word_before(strchr(next.head.start, '('));
            add_definition(index, &next);
        } else if (!next.body.start &&
                   (template_is_word_character(*line.start) || *line.start == '}')) {
            next.head.start = next.head.start ? next.head.start : line.start;
            if (line.end[-1] == ';') {
                next.head.end = line.end;
                next.name = name_in_declaration(next.head.start, line.end);
                add_definition(index, &next);
            }
        }
    }
}

static void add_name(Index *index, const char *name, size_t length, uint32_t definition)
{
    index->used_slot_count++;
    assert(index->used_slot_count < SLOT_COUNT);
    uint32_t hash = (uint32_t)hash_bytes(name, length);
    size_t slot = hash % SLOT_COUNT;
    while (index->slots[slot].definition != 0) {
        slot = (slot + 1) % SLOT_COUNT;
    }
    index->slots[slot] = (Slot){hash, definition + 1};
}

static void add_names(Index *index, uint32_t number)
{
    const Definition *definition = &index->definitions[number];
    size_t length = (size_t)(definition->name.end - definition->name.start);
    if (!memchr(definition->name.start, '$', length)) {
        add_name(index, definition->name.start, length, number);
        return;
    }
    Template template;
    template_parse(&template, &index->macros, definition->each);
    template_keep_variables_of(&template, definition->name);
    for (size_t i = 0; i < template_instance_count(&template); i++) {
        TemplateWord name = template_expand_word(&template, i, definition->name);
        add_name(index, name.text, name.length, number);
    }
}

static void build_index(void)
{
    scan_text(&library_index);
    for (uint32_t i = 0; i < library_index.definition_count; i++) {
        add_names(&library_index, i);
    }
}

static const char *expand(Arena *arena, const Template *template, size_t instance, Span source)
{
    Text text = {.arena = arena};
    template_expand(template, instance, source, &text);
    return text_string(&text);
}

// Adds the instances that have this name, or all of them if it is NULL.
static void add_entries(Arena *arena, const Definition *definition, const char *name,
                        LibraryEntries *entries)
{
    Template template;
    template_parse(&template, &library_index.macros, definition->each);
    size_t count = template_instance_count(&template);
    for (size_t i = 0; i < count; i++) {
        TemplateWord spelled = template_expand_word(&template, i, definition->name);
        if (name && strcmp(spelled.text, name) != 0) {
            continue;
        }
        LibraryEntry entry = {
            .head = expand(arena, &template, i, definition->head),
            .is_function = definition->body.start != NULL,
            .instance = arena_copy(arena, &(Instance){definition, i}, sizeof(Instance)),
        };
        ARRAY_PUSH(arena, entries, entry);
    }
}

LibraryEntries library_find(Arena *arena, const char *name)
{
    pthread_once(&library_index_once, build_index);
    const Slot *slots = library_index.slots;
    LibraryEntries entries = {0};
    uint32_t hash = (uint32_t)hash_bytes(name, strlen(name));
    for (size_t i = hash % SLOT_COUNT; slots[i].definition != 0; i = (i + 1) % SLOT_COUNT) {
        if (slots[i].name_hash == hash) {
            add_entries(arena, &library_index.definitions[slots[i].definition - 1], name, &entries);
        }
    }
    return entries;
}

LibraryEntries library_list(Arena *arena)
{
    pthread_once(&library_index_once, build_index);
    LibraryEntries entries = {0};
    for (uint32_t i = 0; i < library_index.definition_count; i++) {
        add_entries(arena, &library_index.definitions[i], NULL, &entries);
    }
    return entries;
}

const char *library_body(Arena *arena, const LibraryEntry *entry)
{
    const Instance *instance = entry->instance;
    if (!instance) {
        return entry->body;
    }
    Template template;
    template_parse(&template, &library_index.macros, instance->definition->each);
    return expand(arena, &template, instance->number, instance->definition->body);
}
