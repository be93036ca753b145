// The attributes that the front end knows, for the parser and for __has_attribute alike.
#pragma once

#include "compiler/front/opencl_c/request.h"

typedef enum AttributeKind {
    ATTRIBUTE_UNKNOWN,
    ATTRIBUTE_REFUSED, // not implemented, and ignoring it would change a type or a result
    ATTRIBUTE_HINT,    // changes nothing that a correct program can see
    ATTRIBUTE_ALIGNED,
    ATTRIBUTE_PACKED,
    ATTRIBUTE_MS_STRUCT,
    ATTRIBUTE_MODE,
    ATTRIBUTE_VECTOR_SIZE,
    ATTRIBUTE_VECTOR_WIDTH,
    ATTRIBUTE_OVERLOADABLE,
    ATTRIBUTE_UNROLL,
    ATTRIBUTE_REQUIRED_GROUP_SIZE,
    ATTRIBUTE_GROUP_SIZE_HINT,
    ATTRIBUTE_SUB_GROUP_SIZE,
    ATTRIBUTE_SUB_GROUP_SHARE,
    ATTRIBUTE_TYPE_HINT,
    ATTRIBUTE_KIND_COUNT,
} AttributeKind;

AttributeKind attribute_kind(const CompileTarget *target, const char *name);

// An attribute, a mode or a feature may be written between pairs of underscores. Whether `name` is
// in the list, either way.
bool lists_gnu_name(const char *list, const char *name);
