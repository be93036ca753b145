// Requests wait in a queue for a background thread, which compiles the kernel, loads the object and
// stores it in the cache. Each request starts a thread, up to a limit, so that a slow compilation
// delays no other. A thread ends when the queue is empty.
#include "devices/cpu/native/native.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "devices/cpu/native/blob.h"
#include "devices/cpu/native/host.h"
#include "devices/cpu/native/libllvm.h"
#include "devices/cpu/native/llvm_gate.h"
#include "devices/cpu/native/source_files.h"
#include "runtime/cache.h"
#include "runtime/monitor.h"
#include "runtime/settings.h"
#include "runtime/variant.h"
#include "support/heap.h"
#include "support/log.h"
#include "support/thread.h"

enum {
    EXIT_PATIENCE_NANOSECONDS = 200 * 1000 * 1000,
    THREAD_LIMIT = 8, // with LLVM it is 1
};

struct NativeCode {
    _Atomic NativeStatus status;
    LoadedCode loaded;
    SourceFiles source_files;

    const IrModule *module; // NULL unless native_has_source
    const IrKernel *kernel;
    Variant variant;
    VectorTarget target;
    Hash128 key;

    // Under the compiler's lock.
    NativeCode *next; // in the queue, or among those in progress
    bool is_in_progress;
    bool is_reading_kernel;
    bool is_released; // its thread frees it when it has finished
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    NativeCode *queue;
    NativeCode *in_progress;
    unsigned thread_count;
    _Atomic bool is_unavailable; // for good
    unsigned exit_handler_count;
} compiler = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static void lock_compiler(void)
{
    pthread_mutex_lock(&compiler.lock);
}

static void unlock_compiler(void)
{
    pthread_mutex_unlock(&compiler.lock);
}

bool native_compiles_quickly(void)
{
    const InstructionSet *set = host_instruction_set();
    return set && set->machine;
}

bool native_has_source(const DeviceKernel *kernel)
{
    return kernel->module && native_compiles_quickly() && has_debug_notes(kernel->module);
}

// Vectors of any width can be compiled for this processor, and a variant may know less.
static void choose_by_chance(NativeCode *code, uint64_t bits)
{
    code->target.random_seed = bits | 1;
    code->target.vector_bytes = 16U << (bits >> 8) % 3;
    code->target.has_masked_access &= (bits & 2) != 0;
    code->target.has_mask_registers &= (bits & 6) == 6;
    if ((bits & 24) == 0) {
        code->variant = (Variant){.target.traits = code->variant.target.traits};
    }
    code->variant.options.inlining_limit = bits & 32 ? CPU_INLINING_LIMIT : 1;
}

static NativeCode *create_code(const DeviceKernel *kernel, const Variant *variant)
{
    NativeCode *code = loader_is_supported() ? heap_alloc(sizeof *code) : NULL;
    if (code) {
        code->module = native_has_source(kernel) ? kernel->module : NULL;
        code->kernel = kernel->kernel;
        code->variant = *variant;
        code->target = host_instruction_set()->vectors;
        Hash128 key = variant_cache_key(kernel, variant);
        if (settings()->random_cpu_tactics) {
            choose_by_chance(code, key.low);
            key = hash_extend(key, &key.low, sizeof key.low);
        }
        code->key = host_extend_key(key);
    }
    return code;
}

static void destroy_code(NativeCode *code)
{
    loader_unload(&code->loaded.object);
    source_files_close(&code->source_files);
    heap_free(code);
}

NativeCode *native_find_cached(const DeviceKernel *kernel, const Variant *variant)
{
    NativeCode *code = create_code(kernel, variant);
    if (!code) {
        return NULL;
    }
    size_t size = 0;
    void *blob = code->module ? NULL : cache_load(code->key, &size);
    bool is_loaded = blob && !blob_load(blob, size, &code->loaded);
    heap_free(blob);
    if (!is_loaded) {
        destroy_code(code);
        return NULL;
    }
    code->status = NATIVE_READY;
    return code;
}

// Lists. These need the lock.

// The link that points to the code, or the list's last link.
static NativeCode **find_in(NativeCode **list, const NativeCode *code)
{
    while (*list && *list != code) {
        list = &(*list)->next;
    }
    return list;
}

static void finish(NativeCode *code, NativeStatus status)
{
    *find_in(&compiler.in_progress, code) = code->next;
    code->is_in_progress = false;
    code->is_reading_kernel = false;
    code->status = status;
    if (code->is_released) {
        destroy_code(code);
    }
    pthread_cond_broadcast(&compiler.changed);
}

static void drop_queue(void)
{
    while (compiler.queue) {
        NativeCode *code = compiler.queue;
        compiler.queue = code->next;
        code->status = NATIVE_FAILED;
    }
    pthread_cond_broadcast(&compiler.changed);
}

static void become_unavailable(void)
{
    compiler.is_unavailable = true;
    drop_queue();
}

// They are not in a forked child, or will never come back from LLVM.
static void forget_threads(void)
{
    drop_queue();
    while (compiler.in_progress) {
        finish(compiler.in_progress, NATIVE_FAILED);
    }
    compiler.thread_count = 0;
}

// Compiling, on a background thread

static void abandon_llvm(void)
{
    lock_compiler();
    become_unavailable();
    forget_threads();
    unlock_compiler();
}

// LLVM's frames cannot be unwound and its state is unknown, so the thread stays here for good.
static void give_up(const char *reason)
{
    log_message(LOG_WARN, "kernels stay on the interpreter: LLVM failed: %s", reason);
    abandon_llvm();
    for (;;) {
        pause();
    }
}

typedef struct Translation {
    NativeCode *code;
    const char *kernel_name;
    uint64_t generating_nanoseconds;
} Translation;

static void stop_reading_kernel(NativeCode *code)
{
    lock_compiler();
    code->is_reading_kernel = false;
    pthread_cond_broadcast(&compiler.changed);
    unlock_compiler();
}

static void translate(Arena *arena, void *context)
{
    Translation *translation = context;
    NativeCode *code = translation->code;
    translation->kernel_name = arena_copy_string(arena, code->kernel->name);
    VectorProgram program =
        vectorize_in_module(arena, code->module, code->kernel, &code->variant, &code->target);
    stop_reading_kernel(code);
    if (program.function->debug) {
        source_files_write(arena, program.function->debug, &code->source_files);
    }

    uint64_t start = monotonic_nanoseconds();
    Text blob = blob_compile(&program, (BlobTarget){host_instruction_set(), true, give_up});
    translation->generating_nanoseconds = monotonic_nanoseconds() - start;
    const char *failure = blob_load(blob.data, blob.length, &code->loaded);
    if (failure) {
        arena_fail(arena, "%s", failure);
    }
    if (!code->module) {
        cache_store(code->key, blob.data, blob.length);
    }
}

static bool compile(Arena *arena, NativeCode *code)
{
    Translation translation = {.code = code, .kernel_name = "?"};
    uint64_t start = monotonic_nanoseconds();
    if (arena_guard(arena, translate, &translation) != ARENA_OK) {
        bool is_rival = code->variant.options.tile_rule == TILES_OF_RIVAL;
        log_message(compiler.is_unavailable || is_rival ? LOG_DEBUG : LOG_WARN,
                    "kernel '%s' %s: %s", translation.kernel_name,
                    is_rival ? "gets no rival" : "stays on the interpreter",
                    arena_failure_reason(arena));
        return false;
    }
    log_message(LOG_DEBUG,
                "kernel '%s' has %zu bytes of native code after %.2f ms, %.2f of them from the "
                "vector IR on",
                translation.kernel_name, code->loaded.object.size,
                (double)(monotonic_nanoseconds() - start) / 1e6,
                (double)translation.generating_nanoseconds / 1e6);
    return true;
}

// Exit handlers run newest first, so ours must follow each stage that gives LLVM destructors:
// opening it, and its first compilation.
static void stop_before_llvm_is_destroyed(unsigned stage)
{
    if (!native_compiles_quickly() && compiler.exit_handler_count < stage) {
        compiler.exit_handler_count = stage;
        atexit(native_stop);
    }
}

static void *run_compiler(void *unused)
{
    bool has_compiler = native_compiles_quickly() || libllvm_open();
    stop_before_llvm_is_destroyed(1);
    lock_compiler();
    if (!has_compiler) {
        log_message(LOG_INFO, "kernels stay on the interpreter: found no libLLVM 15 or later");
        become_unavailable();
    }
    while (compiler.queue) {
        NativeCode *code = compiler.queue;
        compiler.queue = code->next;
        code->next = compiler.in_progress;
        compiler.in_progress = code;
        code->is_in_progress = true;
        code->is_reading_kernel = true;
        unlock_compiler();

        Arena *arena = arena_create();
        bool is_ready = arena && compile(arena, code);
        arena_destroy(arena);
        stop_before_llvm_is_destroyed(2);

        lock_compiler();
        finish(code, is_ready ? NATIVE_READY : NATIVE_FAILED);
    }
    compiler.thread_count--;
    pthread_cond_broadcast(&compiler.changed);
    unlock_compiler();
    return unused;
}

// Living in someone else's process

// A thread may have left LLVM's locks held.
static void forget_threads_after_fork(void)
{
    compiler.changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    if (compiler.thread_count > 0 && !native_compiles_quickly()) {
        become_unavailable();
    }
    forget_threads();
    unlock_compiler();
}

static void stop_with_main_thread(void *unused)
{
    (void)unused;
    native_stop();
}

__attribute__((constructor)) static void watch_process(void)
{
    pthread_atfork(lock_compiler, unlock_compiler, forget_threads_after_fork);
    // LLVM adds exit handlers as it runs, and this precedes even those.
    thread_call_first_at_exit(stop_with_main_thread);
}

static bool start_thread(void)
{
    pthread_t thread;
    return thread_start(&thread, run_compiler, NULL) && pthread_detach(thread) == 0;
}

// Requests

NativeCode *native_request(const DeviceKernel *kernel, const Variant *variant)
{
    NativeCode *code = create_code(kernel, variant);
    if (!code) {
        return NULL;
    }
    lock_compiler();
    unsigned limit = native_compiles_quickly() ? THREAD_LIMIT : 1;
    if (!compiler.is_unavailable && compiler.thread_count < limit) {
        compiler.thread_count += start_thread();
    }
    bool is_accepted = compiler.thread_count > 0 && !compiler.is_unavailable;
    if (is_accepted) {
        *find_in(&compiler.queue, code) = code;
    }
    unlock_compiler();
    if (!is_accepted) {
        destroy_code(code);
        return NULL;
    }
    return code;
}

NativeStatus native_poll(NativeCode *code, NativeEntry *entry)
{
    NativeStatus status = code->status;
    if (status == NATIVE_READY) {
        *entry = code->loaded.entry;
    }
    return status;
}

NativeStatus native_wait(NativeCode *code, NativeEntry *entry)
{
    lock_compiler();
    while (code->status == NATIVE_PENDING) {
        pthread_cond_wait(&compiler.changed, &compiler.lock);
    }
    unlock_compiler();
    return native_poll(code, entry);
}

void native_release(NativeCode *code)
{
    if (!code) {
        return;
    }
    lock_compiler();
    while (code->is_reading_kernel) {
        pthread_cond_wait(&compiler.changed, &compiler.lock);
    }
    NativeCode **link = find_in(&compiler.queue, code);
    if (*link) {
        *link = code->next;
    }
    if (code->is_in_progress) {
        code->is_released = true;
    } else {
        destroy_code(code);
    }
    unlock_compiler();
}

void native_stop(void)
{
    lock_compiler();
    bool is_first = !compiler.is_unavailable;
    become_unavailable();
    // A short compilation may finish, so that the next run finds its code in the cache.
    uint64_t deadline = monotonic_nanoseconds() + EXIT_PATIENCE_NANOSECONDS;
    while (is_first && compiler.thread_count > 0 && monotonic_nanoseconds() < deadline) {
        unlock_compiler();
        usleep(1000);
        lock_compiler();
    }
    bool is_running = compiler.thread_count > 0;
    unlock_compiler();
    if (is_running && llvm_gate_close()) {
        abandon_llvm();
    }
}
