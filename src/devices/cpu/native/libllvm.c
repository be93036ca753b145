// Uses LLVM's C interface through prototypes of its own, so building needs no LLVM. Others in the
// process, Mesa among them, may use the same library: each compilation has its own context, no
// command-line option is set, and the library is never closed or shut down.
#include "devices/cpu/native/libllvm.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "support/heap.h"
#include "support/log.h"

#ifdef __aarch64__
#define BACK_END "AArch64"
#define EXTRA_FEATURES ""
#else
#define BACK_END "X86"
// Gathers are asked for only where they beat a branch for each lane, which LLVM would otherwise
// use.
#define EXTRA_FEATURES ",+fast-gather"
#endif

enum {
    OLDEST_VERSION = 15,
    NEWEST_VERSION = 26,

    // From LLVM's enumerations.
    CODE_LEVEL_DEFAULT = 2,
    RELOCATION_PIC = 2,
    CODE_MODEL_SMALL = 3,
    OBJECT_FILE = 1,
    SEVERITY_ERROR = 0,
};

typedef void DiagnosticHandler(void *diagnostic, void *context);
typedef void FatalErrorHandler(const char *reason);

// FUNCTION(result, name after "LLVM", parameters). All of LLVM's objects are `void *` here.
#define LLVM_FUNCTIONS(FUNCTION)                                                                   \
    FUNCTION(void, InstallFatalErrorHandler, (FatalErrorHandler *))                                \
    FUNCTION(void, ResetFatalErrorHandler, (void))                                                 \
    FUNCTION(void, DisposeMessage, (char *))                                                       \
    FUNCTION(char *, GetDefaultTargetTriple, (void))                                               \
    FUNCTION(char *, GetHostCPUName, (void))                                                       \
    FUNCTION(char *, GetHostCPUFeatures, (void))                                                   \
    FUNCTION(int, GetTargetFromTriple, (const char *, void **, char **))                           \
    FUNCTION(void *, CreateTargetMachine,                                                          \
             (void *, const char *, const char *, const char *, int, int, int))                    \
    FUNCTION(void *, CreateTargetDataLayout, (void *))                                             \
    FUNCTION(void *, ContextCreate, (void))                                                        \
    FUNCTION(void, ContextDispose, (void *))                                                       \
    FUNCTION(void, ContextSetDiagnosticHandler, (void *, DiagnosticHandler *, void *))             \
    FUNCTION(int, GetDiagInfoSeverity, (void *))                                                   \
    FUNCTION(char *, GetDiagInfoDescription, (void *))                                             \
    FUNCTION(void *, CreateMemoryBufferWithMemoryRange, (const char *, size_t, const char *, int)) \
    FUNCTION(const char *, GetBufferStart, (void *))                                               \
    FUNCTION(size_t, GetBufferSize, (void *))                                                      \
    FUNCTION(void, DisposeMemoryBuffer, (void *))                                                  \
    FUNCTION(int, ParseIRInContext, (void *, void *, void **, char **))                            \
    FUNCTION(int, VerifyModule, (void *, int, char **))                                            \
    FUNCTION(void, SetTarget, (void *, const char *))                                              \
    FUNCTION(void, SetModuleDataLayout, (void *, void *))                                          \
    FUNCTION(void *, CreatePassBuilderOptions, (void))                                             \
    FUNCTION(void, DisposePassBuilderOptions, (void *))                                            \
    FUNCTION(void *, RunPasses, (void *, const char *, void *, void *))                            \
    FUNCTION(char *, GetErrorMessage, (void *))                                                    \
    FUNCTION(void, DisposeErrorMessage, (char *))                                                  \
    FUNCTION(int, TargetMachineEmitToMemoryBuffer, (void *, void *, int, char **, void **))

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration
#define DECLARE(result, name, parameters) result(*name) parameters;

static struct {
    LLVM_FUNCTIONS(DECLARE)
    bool was_sought;
    char *triple;
    void *machine; // NULL unless the library is usable
    void *data_layout;
} llvm;

#define SYMBOL(result, name, parameters) {"LLVM" #name, &llvm.name},

static const struct {
    const char *name;
    void *pointer;
} symbols[] = {LLVM_FUNCTIONS(SYMBOL)};

static _Thread_local void (*current_give_up)(const char *reason);

static void *open_version(int version, int flags)
{
    // Debian's name, LLVM's own since 18 and before, and Fedora's.
    static const char *const affixes[][2] = {
        {"-", ".so.1"}, {".so.", ".1"}, {"-", ".so"}, {".so.", ""}};
    for (size_t i = 0; i < COUNT_OF(affixes); i++) {
        char name[32];
        snprintf(name, sizeof name, "libLLVM%s%d%s", affixes[i][0], version, affixes[i][1]);
        void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL | flags);
        if (library) {
            log_message(LOG_DEBUG, "native code comes from %s", name);
            return library;
        }
    }
    return NULL;
}

static void *open_newest(int flags)
{
    void *library = NULL;
    for (int version = NEWEST_VERSION; version >= OLDEST_VERSION && !library; version--) {
        library = open_version(version, flags);
    }
    return library;
}

static bool find_function(void *library, const char *name, void *pointer)
{
    void *function = dlsym(library, name);
    if (!function) {
        log_message(LOG_WARN, "libLLVM has no function %s", name);
    }
    memcpy(pointer, &function, sizeof function);
    return function != NULL;
}

static bool bind_library(void *library)
{
    static const char *const initializers[] = {
        "LLVMInitialize" BACK_END "TargetInfo",
        "LLVMInitialize" BACK_END "Target",
        "LLVMInitialize" BACK_END "TargetMC",
        "LLVMInitialize" BACK_END "AsmPrinter",
    };
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        if (!find_function(library, symbols[i].name, symbols[i].pointer)) {
            return false;
        }
    }
    for (size_t i = 0; i < COUNT_OF(initializers); i++) {
        void (*initialize)(void) = NULL;
        if (!find_function(library, initializers[i], &initialize)) {
            return false;
        }
        initialize();
    }
    return true;
}

static void create_machine(void)
{
    void *target = NULL;
    char *message = NULL;
    llvm.triple = llvm.GetDefaultTargetTriple();
    if (llvm.GetTargetFromTriple(llvm.triple, &target, &message)) {
        log_message(LOG_WARN, "libLLVM cannot compile for this machine: %s", message);
        llvm.DisposeMessage(message);
        return;
    }
    char *processor = llvm.GetHostCPUName();
    char *host_features = llvm.GetHostCPUFeatures();
    size_t size = strlen(host_features) + sizeof EXTRA_FEATURES;
    char *features = heap_alloc(size);
    if (features) {
        snprintf(features, size, "%s%s", host_features, EXTRA_FEATURES);
        llvm.machine =
            llvm.CreateTargetMachine(target, llvm.triple, processor, features, CODE_LEVEL_DEFAULT,
                                     RELOCATION_PIC, CODE_MODEL_SMALL);
    }
    if (llvm.machine) {
        llvm.data_layout = llvm.CreateTargetDataLayout(llvm.machine);
    }
    heap_free(features);
    llvm.DisposeMessage(host_features);
    llvm.DisposeMessage(processor);
}

bool libllvm_open(void)
{
    if (!llvm.was_sought) {
        llvm.was_sought = true;
        // A second version in one process costs memory, and may clash with the first.
        void *library = open_newest(RTLD_NOLOAD);
        library = library ? library : open_newest(0);
        if (library && bind_library(library)) {
            create_machine();
        }
    }
    return llvm.machine != NULL;
}

// LLVM ends the process once this returns. On another user's thread, that is what it did before.
static void on_fatal_error(const char *reason)
{
    if (current_give_up) {
        llvm.ResetFatalErrorHandler();
        current_give_up(reason);
    }
    log_message(LOG_ERROR, "LLVM: %s", reason);
}

// Takes over a message of LLVM's, which may be NULL, and keeps the first.
static void note_failure(LlvmResult *result, char *message)
{
    if (!result->failure[0]) {
        snprintf(result->failure, sizeof result->failure, "LLVM: %s", message ? message : "failed");
    }
    llvm.DisposeMessage(message);
}

static void on_diagnostic(void *diagnostic, void *result)
{
    if (llvm.GetDiagInfoSeverity(diagnostic) == SEVERITY_ERROR) {
        note_failure(result, llvm.GetDiagInfoDescription(diagnostic));
    }
}

// Passes assume a sound module, and may crash on another.
static bool verify(void *module, LlvmResult *result)
{
    static const int return_status = 2;
    char *message = NULL;
    if (llvm.VerifyModule(module, return_status, &message)) {
        note_failure(result, message);
        return false;
    }
    llvm.DisposeMessage(message);
    return true;
}

static bool optimize(void *module, const char *passes, LlvmResult *result)
{
    llvm.SetTarget(module, llvm.triple);
    llvm.SetModuleDataLayout(module, llvm.data_layout);
    void *options = llvm.CreatePassBuilderOptions();
    void *error = llvm.RunPasses(module, passes, llvm.machine, options);
    llvm.DisposePassBuilderOptions(options);
    if (error) {
        char *message = llvm.GetErrorMessage(error);
        snprintf(result->failure, sizeof result->failure, "LLVM: %s", message);
        llvm.DisposeErrorMessage(message);
    }
    return !error;
}

static void generate_object(void *module, LlvmResult *result)
{
    void *buffer = NULL;
    char *message = NULL;
    if (llvm.TargetMachineEmitToMemoryBuffer(llvm.machine, module, OBJECT_FILE, &message,
                                             &buffer)) {
        note_failure(result, message);
    } else if (!result->failure[0]) {
        result->size = llvm.GetBufferSize(buffer);
        result->object = heap_copy(llvm.GetBufferStart(buffer), result->size);
        if (!result->object) {
            snprintf(result->failure, sizeof result->failure, "out of memory");
        }
    }
    llvm.DisposeMemoryBuffer(buffer);
}

LlvmResult libllvm_compile(const char *text, size_t length, const char *passes,
                           void (*give_up)(const char *reason))
{
    LlvmResult result = {0};
    current_give_up = give_up;
    llvm.ResetFatalErrorHandler(); // LLVM may assert that there is none
    llvm.InstallFatalErrorHandler(on_fatal_error);
    void *context = llvm.ContextCreate();
    llvm.ContextSetDiagnosticHandler(context, on_diagnostic, &result);

    // The parser takes over the buffer, and the context the module.
    void *buffer = llvm.CreateMemoryBufferWithMemoryRange(text, length, "kernel", true);
    void *module = NULL;
    char *message = NULL;
    if (llvm.ParseIRInContext(context, buffer, &module, &message)) {
        note_failure(&result, message);
    } else if (verify(module, &result) && optimize(module, passes, &result)) {
        generate_object(module, &result);
    }

    llvm.ContextDispose(context);
    llvm.ResetFatalErrorHandler();
    current_give_up = NULL;
    return result;
}
