// From tokens to the typed tree. Functions of the built-in library are parsed when they are needed.
#pragma once

#include "compiler/front/opencl_c/preprocess/preprocess.h"
#include "compiler/front/opencl_c/tree.h"

typedef struct Parser Parser;

Parser *parser_create(Arena *arena, Sources *sources, const CompileRequest *request);

// The functions and program-scope variables that the program defines, in order.
SymbolList parse_program(Parser *parser);

// The overloads of a built-in function, or NULL.
Symbol *parse_library_function(Parser *parser, const char *name);

// A function in the library's language that is not in the library, and that no name leads to.
Symbol *parse_library_definition(Parser *parser, const char *head, const char *body);

// Gives a built-in function its body.
void parse_library_body(Parser *parser, Symbol *function);
