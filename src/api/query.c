#include "api/query.h"

#include <string.h>

#include "api/check.h"

cl_int answer_reserve(const Query *query, size_t size)
{
    if (query->value && query->capacity < size) {
        return REFUSE(CL_INVALID_VALUE, "the answer to query 0x%x takes %zu bytes, not %zu",
                      query->name, size, query->capacity);
    }
    if (query->size) {
        *query->size = size;
    }
    return CL_SUCCESS;
}

cl_int answer_bytes(const Query *query, const void *bytes, size_t size)
{
    cl_int status = answer_reserve(query, size);
    if (status == CL_SUCCESS && query->value && size > 0) {
        memcpy(query->value, bytes, size);
    }
    return status;
}

cl_int answer_int(const Query *query, cl_int value)
{
    return answer_bytes(query, &value, sizeof value);
}

cl_int answer_uint(const Query *query, cl_uint value)
{
    return answer_bytes(query, &value, sizeof value);
}

cl_int answer_ulong(const Query *query, cl_ulong value)
{
    return answer_bytes(query, &value, sizeof value);
}

cl_int answer_size(const Query *query, size_t value)
{
    return answer_bytes(query, &value, sizeof value);
}

cl_int answer_pointer(const Query *query, const void *value)
{
    return answer_bytes(query, &value, sizeof value);
}

cl_int answer_string(const Query *query, const char *value)
{
    return answer_bytes(query, value, strlen(value) + 1);
}

cl_int answer_references(const Query *query, Object *object)
{
    return answer_uint(query, atomic_load(&object->references));
}

cl_int answer_unknown(const Query *query)
{
    return REFUSE(CL_INVALID_VALUE, "0x%x is not a query for this kind of object", query->name);
}
