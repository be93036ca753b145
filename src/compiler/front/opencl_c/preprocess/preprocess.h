// The C99 preprocessor, with OpenCL's predefined macros.
#pragma once

#include "compiler/front/opencl_c/request.h"
#include "compiler/front/opencl_c/token.h"

typedef struct Preprocessor Preprocessor;

Preprocessor *preprocessor_create(Arena *arena, Sources *sources, const CompileRequest *request);
Name *preprocessor_name(Preprocessor *preprocessor, const char *text);

// Both give an array that ends in TOKEN_END. Errors are reported to the sources.
Token *preprocess_program(Preprocessor *preprocessor);

// A piece of the built-in library. It sees the predefined macros, and none of the program's.
Token *preprocess_library(Preprocessor *preprocessor, const char *text);
