// Answers to the clGet...Info calls. Each function returns the call's status.
#pragma once

#include "runtime/object.h"

typedef struct Query {
    cl_uint name;
    size_t capacity;
    void *value;
    size_t *size;
} Query;

cl_int answer_bytes(const Query *query, const void *bytes, size_t size);
cl_int answer_int(const Query *query, cl_int value);
cl_int answer_uint(const Query *query, cl_uint value);   // and cl_bool, and enumerations
cl_int answer_ulong(const Query *query, cl_ulong value); // and bit fields
cl_int answer_size(const Query *query, size_t value);
cl_int answer_pointer(const Query *query, const void *value);
cl_int answer_string(const Query *query, const char *value);
cl_int answer_references(const Query *query, Object *object);
cl_int answer_unknown(const Query *query);

// Checks that the answer fits and gives its size, for a caller that writes the value itself.
cl_int answer_reserve(const Query *query, size_t size);
