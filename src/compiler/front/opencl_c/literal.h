// The values of number, character and string tokens. Errors are reported to the sources.
#pragma once

#include "compiler/front/opencl_c/token.h"
#include "support/int128.h"

typedef struct NumberLiteral {
    bool is_float;
    Int128 integer;
    bool is_decimal;
    bool has_unsigned_suffix;
    unsigned long_suffixes; // 0, 1 or 2
    double real;
    float real_as_float; // rounded once, from the text
    char float_suffix;   // 'f', 'h', 'l' or 0
} NumberLiteral;

bool literal_number(Sources *sources, const Token *token, NumberLiteral *number);
int32_t literal_character(Sources *sources, const Token *token);
void literal_append_string(Sources *sources, const Token *token, Text *bytes);
void literal_append_wide_string(Sources *sources, const Token *token, Text *bytes); // as UTF-32
