// A kernel's code is loaded when a launch first needs it, so a large library costs only what runs.
#include "devices/cpu/native/precompiled.h"

#include <string.h>

#include "devices/cpu/native/host.h"
#include "runtime/settings.h"
#include "runtime/variant.h"
#include "support/heap.h"
#include "support/log.h"

Variant precompiled_variant(const DeviceKernel *kernel, const InstructionSet *set,
                            PrecompiledScope scope)
{
    bool is_usual = scope == PRECOMPILED_FOR_USUAL_LAUNCHES;
    Variant variant = {
        .target.traits = set->traits & ~(kernel->options->denorms_are_zero << IR_TRAIT_DENORMALS),
        .launch.whole_range = is_usual,
        .launch.narrow_ids = is_usual,
        .launch.narrow_offsets = is_usual,
        .launch.distinct_buffers = is_usual,
        .options.unoptimized = kernel->options->opt_disable,
        .options.inlining_limit = CPU_INLINING_LIMIT,
    };
    if (is_usual) {
        memcpy(variant.launch.local_size, kernel->kernel->required_size,
               sizeof variant.launch.local_size);
    }
    return variant;
}

static Hash128 extend_with_text(Hash128 key, const char *text)
{
    return hash_extend(key, text, strlen(text) + 1);
}

Hash128 precompiled_key(const IrKernel *kernel, const InstructionSet *set, const Variant *variant)
{
    static const uint32_t convention[] = {
        GROUP_CONVENTION_VERSION,
        GROUP_LOCAL_MARGIN,
        sizeof(GroupContext),
        offsetof(GroupContext, arguments),
        offsetof(GroupContext, scratch),
    };
    Hash128 key = extend_with_text(hash_bytes_128(convention, sizeof convention), ANYCL_VERSION);
    key = extend_with_text(extend_with_text(key, set->name), kernel->name);
    return hash_extend(key, variant, sizeof *variant);
}

static const uint8_t *find_blob(const DeviceKernel *kernel, Hash128 key, size_t *blob_size)
{
    const uint8_t *bytes = kernel->native_code;
    size_t size = kernel->native_code_size;
    PrecompiledRecord record;
    while (size >= sizeof record) {
        memcpy(&record, bytes, sizeof record);
        bytes += sizeof record;
        size -= sizeof record;
        if (record.size > size) {
            return NULL;
        }
        *blob_size = (size_t)record.size;
        if (memcmp(&record.key, &key, sizeof key) == 0) {
            return bytes;
        }
        bytes += *blob_size;
        size -= *blob_size;
    }
    return NULL;
}

static const char *load(const DeviceKernel *kernel, Hash128 key, LoadedCode *code)
{
    size_t size = 0;
    const uint8_t *blob = find_blob(kernel, key, &size);
    if (!blob) {
        return "it is for another processor, other build options or another release";
    }
    void *aligned = heap_copy(blob, size);
    const char *failure = aligned ? blob_load(aligned, size, code) : "out of memory";
    heap_free(aligned);
    return failure;
}

const NativeEntry *precompiled_find(PrecompiledKernel *loaded, const DeviceKernel *kernel,
                                    const Variant *variant)
{
    if (kernel->native_code_size == 0 || !loader_is_supported()) {
        return NULL;
    }
    const InstructionSet *set = host_precompiled_set();
    const char *failure = NULL;
    PrecompiledScope scope =
        settings()->random_cpu_tactics ? kernel->module_hash.low % PRECOMPILED_SCOPE_COUNT : 0;
    for (; scope < PRECOMPILED_SCOPE_COUNT; scope++) {
        Variant offered = precompiled_variant(kernel, set, scope);
        if (!variant_serves(&offered, variant)) {
            continue;
        }
        LoadedCode *code = &loaded->codes[scope];
        if (!loaded->was_sought[scope]) {
            loaded->was_sought[scope] = true;
            failure = load(kernel, precompiled_key(kernel->kernel, set, &offered), code);
        }
        if (code->entry.function) {
            return &code->entry;
        }
    }
    if (failure) {
        log_message(LOG_INFO, "cpu: `%s` cannot use the binary's native code: %s",
                    kernel->kernel->name, failure);
    }
    return NULL;
}

void precompiled_unload(PrecompiledKernel *loaded)
{
    for (size_t i = 0; i < PRECOMPILED_SCOPE_COUNT; i++) {
        loader_unload(&loaded->codes[i].object);
    }
}
