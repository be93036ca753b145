// The platform and device queries that a profile can answer. This one table gives each its name
// in a profile, its type in OpenCL, and its place in clinfo's output.
#pragma once

#include <CL/cl.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum QueryType {
    QUERY_STRING,
    QUERY_BOOL,
    QUERY_UINT,
    QUERY_ULONG,
    QUERY_SIZE,
    QUERY_SIZES,
    QUERY_VERSION,         // cl_version, written "3.0.0"
    QUERY_VERSIONED_NAMES, // cl_name_version, each written "cl_khr_fp64 1.0.0"
    QUERY_BYTES,           // written as hexadecimal digits
    QUERY_BIT_NUMBERS,     // a cl_ulong, written as the numbers of its set bits
    QUERY_SYMBOL,          // a cl_uint, written as one of `symbols`
    QUERY_SYMBOLS,         // several
    QUERY_FLAGS,           // a cl_bitfield, written as a list of `symbols`
    QUERY_PROPERTIES,      // intptr_t, likewise
} QueryType;

typedef struct QuerySymbol {
    const char *name; // NULL ends a list
    cl_ulong value;
    const char *phrase; // in clinfo's plain output
} QuerySymbol;

typedef struct ProfileQuery {
    const char *name; // OpenCL's, which `clinfo --raw` prints too
    cl_uint id;
    QueryType type;
    const char *label;   // in clinfo's plain output; NULL if it is not read from there
    const char *heading; // what the label stands under, where it occurs more than once
    const char *alias;   // another name or label, from other versions of clinfo
    unsigned part;       // which number of a line that has several
    const QuerySymbol *symbols;
} ProfileQuery;

extern const ProfileQuery profile_queries[];
extern const size_t profile_query_count;

// These give NULL if there is none.
const ProfileQuery *find_query_by_name(const char *name);
const ProfileQuery *find_query_by_id(cl_uint id);
const QuerySymbol *find_symbol(const QuerySymbol *symbols, const char *name);
const char *symbol_name(const QuerySymbol *symbols, cl_ulong value);

bool is_platform_query(const ProfileQuery *query);
bool is_list_query(const ProfileQuery *query); // its answer is an array

// The version of OpenCL that introduced a query, as 120 for 1.2. 100 for those of extensions.
unsigned query_first_version(cl_uint id);

extern const QuerySymbol channel_orders[];
extern const QuerySymbol channel_types[];
