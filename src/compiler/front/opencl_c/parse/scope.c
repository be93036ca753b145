// What names mean. Each Name points at its innermost binding, and closing a scope unwinds them.
// A name with no binding is looked up once in the built-in library, whose text is then parsed in
// scopes of its own that see none of the program's.
#include <string.h>

#include "compiler/front/opencl_c/parse/parser.h"

typedef struct LibraryName {
    Symbol *symbol;
    bool is_loaded;
    bool is_hidden; // from the program
} LibraryName;

// The reading that a piece of the library interrupts.
typedef struct Interruption {
    Reading reading;
    Checker checker;
} Interruption;

Symbol *symbol_create(Parser *parser, SymbolKind kind, Name *name, Location location,
                      const Type *type)
{
    Symbol *symbol = ARENA_NEW(parser->arena, Symbol);
    symbol->kind = kind;
    symbol->name = name;
    symbol->location = location;
    symbol->type = type;
    return symbol;
}

void scope_open(Parser *parser)
{
    parser->scope++;
}

void scope_close(Parser *parser)
{
    Binding *binding = parser->newest_binding;
    for (; binding && binding->scope == parser->scope; binding = binding->previous) {
        binding->name->binding = binding->shadowed;
    }
    parser->newest_binding = binding;
    parser->scope--;
}

void scope_bind(Parser *parser, Name *name, Symbol *symbol, bool is_tag)
{
    Binding *binding = ARENA_NEW(parser->arena, Binding);
    *binding =
        (Binding){name, symbol, is_tag, parser->scope, name->binding, parser->newest_binding};
    name->binding = binding;
    parser->newest_binding = binding;
}

Binding *scope_binding(const Parser *parser, const Name *name, bool is_tag)
{
    Binding *binding = name->binding;
    while (binding && binding->is_tag != is_tag) {
        binding = binding->shadowed;
    }
    return binding && binding->scope >= parser->reading.file_scope ? binding : NULL;
}

Symbol *scope_find_here(const Parser *parser, const Name *name, bool is_tag)
{
    Binding *binding = scope_binding(parser, name, is_tag);
    return binding && binding->scope == parser->scope ? binding->symbol : NULL;
}

Symbol *scope_find(Parser *parser, Name *name)
{
    Binding *binding = scope_binding(parser, name, false);
    return binding ? binding->symbol : scope_find_in_library(parser, name);
}

static Interruption begin_library_text(Parser *parser, const char *text)
{
    Interruption interruption = {parser->reading, *parser->checker};
    scope_open(parser);
    parser->reading = (Reading){.file_scope = parser->scope};
    parser->checker->in_library = true;
    parser->checker->may_contract = false;
    parser->checker->is_muted = false;
    parser_start(parser, preprocess_library(parser->preprocessor, text));
    return interruption;
}

static void end_library_text(Parser *parser, const Interruption *interruption)
{
    scope_close(parser);
    parser->reading = interruption->reading;
    *parser->checker = interruption->checker;
}

static Symbol *parse_library_entry(Parser *parser, Name *name, const LibraryEntry *entry)
{
    Interruption interruption = begin_library_text(parser, entry->head);
    Symbol *symbol = NULL;
    if (entry->is_function) {
        Specifiers specifiers = parse_specifiers(parser);
        Declarator declarator = parse_declarator(parser, &specifiers);
        if (declarator.type->kind == TYPE_FUNCTION && declarator.name) {
            symbol = function_create(parser, &specifiers, &declarator);
            symbol->function->entry = entry;
            symbol->function->is_overloadable = true;
        }
    } else {
        parse_declaration(parser, NULL, NULL);
        symbol = scope_find_here(parser, name, false);
    }
    end_library_text(parser, &interruption);
    return symbol;
}

// Without cl_khr_subgroup_extended_types, a char or a short is combined as an int.
static bool combines_extended_type(const char *head)
{
    return (strstr(head, " sub_group_reduce_") || strstr(head, " sub_group_scan_")) &&
           (strstr(head, "char") || strstr(head, "short"));
}

// Overloads that no call could choose are not worth parsing.
static bool is_out_of_reach(const Checker *checker, const char *head)
{
    return (!checker->has_generic_space && strstr(head, "__generic")) ||
           (checker->options->language_version < 200 && strstr(head, "read_write")) ||
           (combines_extended_type(head) &&
            !compile_target_has(checker->target, "cl_khr_subgroup_extended_types"));
}

static Symbol *load_library_name(Parser *parser, Name *name)
{
    const Type *type = parser_named_type(parser, name->text, name->length);
    if (type) {
        return symbol_create(parser, SYMBOL_TYPE, name, 0, type);
    }
    LibraryEntries entries = library_find(parser->arena, name->text);
    Symbol *first = NULL;
    for (size_t i = entries.count; i-- > 0;) {
        if (is_out_of_reach(parser->checker, entries.items[i].head)) {
            continue;
        }
        Symbol *symbol = parse_library_entry(parser, name, &entries.items[i]);
        if (symbol && symbol->function) {
            symbol->function->next_overload = first;
        }
        first = symbol ? symbol : first;
    }
    return first;
}

static Symbol *library_symbol(Parser *parser, Name *name, bool is_for_program)
{
    LibraryName *known = map_get(&parser->library, &name, sizeof name);
    if (!known) {
        known = ARENA_NEW(parser->arena, LibraryName);
        map_put(parser->arena, &parser->library, &name, sizeof name, known);
        bool is_helper = strncmp(name->text, "__", 2) == 0 &&
                         !parser_named_type(parser, name->text, name->length);
        known->is_hidden = is_helper || check_lacks_name(parser->checker, name->text);
    }
    if (is_for_program && known->is_hidden) {
        return NULL;
    }
    if (!known->is_loaded) {
        known->is_loaded = true;
        known->symbol = load_library_name(parser, name);
    }
    return known->symbol;
}

Symbol *scope_find_in_library(Parser *parser, Name *name)
{
    return library_symbol(parser, name, !parser->checker->in_library);
}

Symbol *parse_library_function(Parser *parser, const char *name)
{
    Symbol *symbol = library_symbol(parser, preprocessor_name(parser->preprocessor, name), false);
    return symbol && symbol->function ? symbol : NULL;
}

Symbol *parse_library_definition(Parser *parser, const char *head, const char *body)
{
    LibraryEntry entry = {.head = head, .is_function = true, .body = body};
    return parse_library_entry(parser, NULL, arena_copy(parser->arena, &entry, sizeof entry));
}

void parse_library_body(Parser *parser, Symbol *function)
{
    const char *text = library_body(parser->arena, function->function->entry);
    Interruption interruption = begin_library_text(parser, text);
    parse_function_body(parser, function, NULL);
    end_library_text(parser, &interruption);
}
