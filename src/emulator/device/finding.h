// The kinds of fault, and how a finding reads. Both the library and the command use this.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

// What `anycl run --as` tells the library.
#define IGNORE_VARIABLE "ANYCL_IGNORE"         // kinds that are switched off, with commas between
#define STATISTICS_VARIABLE "ANYCL_STATISTICS" // if set, launches are counted by line

typedef enum FindingKind {
    FINDING_OUT_OF_BOUNDS,
    FINDING_RACE,
    FINDING_UNINITIALISED,
    FINDING_BARRIER_DIVERGENCE,
    FINDING_MISALIGNED,
    FINDING_DIVISION_BY_ZERO,
    FINDING_LIMIT,
    FINDING_API,
    FINDING_ASYNC_COPY,
    FINDING_UNAWAITED_READ, // this and those after it are the host's
    FINDING_UNWRITTEN_READ,
    FINDING_HOST_POINTER,
    FINDING_QUEUE_RACE,
    FINDING_KIND_COUNT,
} FindingKind;

extern const char *const finding_kind_names[FINDING_KIND_COUNT];

// Adds a bit for each kind in the list. False if it has some other word.
bool finding_kinds_parse(const char *list, unsigned *kinds);

// The same for all findings of one site. The caller frees it; NULL if memory runs out.
char *finding_key(const json_t *finding);

void finding_print(FILE *stream, const json_t *finding);

static inline const char *string_field(const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : "";
}

static inline double number_field(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static inline void add_to_field(json_t *object, const char *key, double amount)
{
    json_object_set_new(object, key, json_real(number_field(object, key) + amount));
}
