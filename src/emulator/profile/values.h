// Checks the JSON values of a profile, and turns them into what OpenCL answers.
#pragma once

#include <jansson.h>

#include "emulator/profile/profile.h"
#include "emulator/profile/queries.h"

// A value and its path in the file. Each function fails the arena, naming that path.
typedef struct Field {
    Arena *arena;
    const char *path;
    json_t *json; // NULL if it is missing
} Field;

void field_expect(Field field, bool condition, const char *what);
Field field_member(Field object, const char *key);
Field field_element(Field array, size_t index);

const char *field_string(Field field); // a copy
bool field_bool(Field field);
uint64_t field_integer(Field field, uint64_t limit);
size_t field_length(Field array);
cl_ulong field_symbol(Field field, const QuerySymbol *symbols);

ProfileAnswer field_answer(Field field, const ProfileQuery *query);
