// The loader's entry points, and what the other files share.
#include "recorder.h"

#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define EXPORTED __attribute__((visibility("default")))

const cl_icd_dispatch *below;

void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "recorder: cannot %s\n", what);
        abort();
    }
}

void *allocate(size_t size)
{
    void *memory = calloc(1, size ? size : 1);
    require(memory, "allocate memory");
    return memory;
}

uint64_t hash(uint64_t seed, const void *data, size_t size)
{
    return XXH3_64bits_withSeed(data, size, seed);
}

Note *note_by_key(uint64_t key)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static Note *notes;
    pthread_mutex_lock(&lock);
    Note *found = notes;
    while (found && found->key != key) {
        found = found->next;
    }
    if (!found) {
        found = allocate(sizeof *found);
        found->key = key;
        found->next = notes;
        notes = found;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

Note *note_of(const void *handle)
{
    return note_by_key((uintptr_t)handle);
}

cl_int reply(const void *answer, size_t length, size_t size, void *value, size_t *size_out)
{
    if (value && size < length) {
        return CL_INVALID_VALUE;
    }
    if (value) {
        memcpy(value, answer, length);
    }
    if (size_out) {
        *size_out = length;
    }
    return CL_SUCCESS;
}

FILE *open_file(const char *mode, const char *format, ...)
{
    char name[64];
    va_list values;
    va_start(values, format);
    vsnprintf(name, sizeof name, format, values);
    va_end(values);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", getenv("FIELDWORK_FOLDER"), name);
    FILE *file = fopen(path, mode);
    require(file, "open a file in FIELDWORK_FOLDER");
    return file;
}

void write_and_close(FILE *file, const void *data, size_t size)
{
    require(fwrite(data, 1, size, file) == size && fclose(file) == 0, "write a file");
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    if (param_name != CL_LAYER_API_VERSION) {
        return CL_INVALID_VALUE;
    }
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return reply(&version, sizeof version, param_value_size, param_value, param_value_size_ret);
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                            cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch layer;
    *num_entries_ret = sizeof layer / sizeof(void *);
    if (num_entries < *num_entries_ret || !getenv("FIELDWORK_FOLDER")) {
        return CL_INVALID_VALUE;
    }
    below = target_dispatch;
    layer = *target_dispatch;
    intercept_programs(&layer);
    intercept_launches(&layer);
    const char *guise = getenv("FIELDWORK_GUISE");
    if (guise && strcmp(guise, "gpu") == 0) {
        disguise_as_gpu(&layer);
    }
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
