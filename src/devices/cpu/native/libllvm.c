// Uses LLVM's C interface through prototypes of its own, so building needs no LLVM. Others in the
// process, Mesa among them, may use the same library: each compilation has its own context, no
// command-line option is set, and the library is never closed or shut down.
#include "devices/cpu/native/libllvm.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "devices/cpu/native/host.h"
#include "devices/cpu/native/llvm_gate.h"
#include "support/heap.h"
#include "support/log.h"

enum {
    OLDEST_VERSION = 15,
    NEWEST_VERSION = 26,

    // From LLVM's enumerations.
    CODE_LEVEL_DEFAULT = 2,
    RELOCATION_PIC = 2,
    CODE_MODEL_SMALL = 3,
    OBJECT_FILE = 1,
    SEVERITY_ERROR = 0,
    SEVERITY_WARNING = 1,
};

typedef void DiagnosticHandler(void *diagnostic, void *context);
typedef void FatalErrorHandler(const char *reason);

// FUNCTION(result, name after "LLVM", parameters). All of LLVM's objects are `void *` here.
#define LLVM_FUNCTIONS(FUNCTION)                                                                   \
    FUNCTION(void, InstallFatalErrorHandler, (FatalErrorHandler *))                                \
    FUNCTION(void, ResetFatalErrorHandler, (void))                                                 \
    FUNCTION(void, DisposeMessage, (char *))                                                       \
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
    FUNCTION(void *, GetFirstFunction, (void *))                                                   \
    FUNCTION(void *, GetNextFunction, (void *))                                                    \
    FUNCTION(int, IsDeclaration, (void *))                                                         \
    FUNCTION(void, AddTargetDependentFunctionAttr, (void *, const char *, const char *))           \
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

typedef struct LlvmMachine {
    const char *triple;
    void *handle; // NULL until it is first needed
    void *data_layout;
    char tuned_for[32]; // may be empty
} LlvmMachine;

static struct {
    LLVM_FUNCTIONS(DECLARE)
    bool was_sought;
    void *library; // NULL unless it is usable
    LlvmMachine host;
    LlvmMachine others[SET_COUNT];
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
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        if (!find_function(library, symbols[i].name, symbols[i].pointer)) {
            return false;
        }
    }
    return true;
}

bool libllvm_open(void)
{
    if (!llvm.was_sought && llvm_gate_enter(NULL)) {
        llvm.was_sought = true;
        // A second version in one process costs memory, and may clash with the first.
        void *library = open_newest(RTLD_NOLOAD);
        library = library ? library : open_newest(0);
        llvm.library = library && bind_library(library) ? library : NULL;
        llvm_gate_leave();
    }
    return llvm.library != NULL;
}

static bool start_back_end(const char *back_end)
{
    static const char *const parts[] = {"TargetInfo", "Target", "TargetMC", "AsmPrinter"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char name[64];
        snprintf(name, sizeof name, "LLVMInitialize%s%s", back_end, parts[i]);
        void (*initialize)(void) = NULL;
        if (!find_function(llvm.library, name, &initialize)) {
            return false;
        }
        initialize();
    }
    return true;
}

static LlvmMachine create_machine(const InstructionSet *set)
{
    LlvmMachine machine = {.triple = set->triple};
    void *target = NULL;
    if (start_back_end(set->back_end) && !llvm.GetTargetFromTriple(set->triple, &target, NULL)) {
        machine.handle =
            llvm.CreateTargetMachine(target, set->triple, set->processor, set->features,
                                     CODE_LEVEL_DEFAULT, RELOCATION_PIC, CODE_MODEL_SMALL);
    }
    machine.data_layout = machine.handle ? llvm.CreateTargetDataLayout(machine.handle) : NULL;
    return machine;
}

// An Arm core's name implies features that the chip or the kernel may have switched off. So the
// name only tunes the code, and the kernel lists the features.
static LlvmMachine create_arm_host_machine(InstructionSet set)
{
    char features[ARM_FEATURES_SIZE];
    list_arm_features(&set, host_arm_capabilities(), features);
    set.features = features;
    LlvmMachine machine = create_machine(&set);
    char *processor = llvm.GetHostCPUName();
    snprintf(machine.tuned_for, sizeof machine.tuned_for, "%s", processor);
    llvm.DisposeMessage(processor);
    return machine;
}

// Here LLVM asks the processor and the system, and lists what they lack as well as what they have.
static LlvmMachine create_x86_host_machine(InstructionSet set)
{
    LlvmMachine machine = {0};
    char *processor = llvm.GetHostCPUName();
    char *found = llvm.GetHostCPUFeatures();
    size_t size = strlen(found) + strlen(set.features) + sizeof ",";
    char *features = heap_alloc(size);
    if (features) {
        snprintf(features, size, "%s%s%s", found, *found && *set.features ? "," : "", set.features);
        set.processor = processor;
        set.features = features;
        machine = create_machine(&set);
    }
    heap_free(features);
    llvm.DisposeMessage(found);
    llvm.DisposeMessage(processor);
    return machine;
}

static LlvmMachine create_host_machine(void)
{
    const InstructionSet *set = host_instruction_set();
    return strcmp(set->back_end, "X86") == 0 ? create_x86_host_machine(*set)
                                             : create_arm_host_machine(*set);
}

static const LlvmMachine *machine_for(const InstructionSet *set)
{
    LlvmMachine *machine = set ? &llvm.others[set - instruction_sets] : &llvm.host;
    if (!machine->handle) {
        *machine = set ? create_machine(set) : create_host_machine();
    }
    return machine->handle ? machine : NULL;
}

// LLVM ends the process once this returns. On another user's thread, that is what it did before.
static void on_fatal_error(const char *reason)
{
    if (current_give_up) {
        llvm.ResetFatalErrorHandler();
        llvm_gate_leave();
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

// The C interface tells a frame's size only in a warning, which we ask for on every function.
static void on_diagnostic(void *diagnostic, void *context)
{
    static const char before_size[] = "stack frame size (";
    LlvmResult *result = context;
    int severity = llvm.GetDiagInfoSeverity(diagnostic);
    if (severity == SEVERITY_ERROR) {
        note_failure(result, llvm.GetDiagInfoDescription(diagnostic));
    } else if (severity == SEVERITY_WARNING) {
        char *message = llvm.GetDiagInfoDescription(diagnostic);
        const char *found = strstr(message, before_size);
        result->stack_size += found ? strtoull(found + strlen(before_size), NULL, 10) : 0;
        llvm.DisposeMessage(message);
    }
}

static void set_attributes(const LlvmMachine *machine, void *module)
{
    for (void *function = llvm.GetFirstFunction(module); function;
         function = llvm.GetNextFunction(function)) {
        if (llvm.IsDeclaration(function)) {
            continue;
        }
        llvm.AddTargetDependentFunctionAttr(function, "warn-stack-size", "0");
        if (machine->tuned_for[0]) {
            llvm.AddTargetDependentFunctionAttr(function, "tune-cpu", machine->tuned_for);
        }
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

static bool optimize(const LlvmMachine *machine, void *module, const char *passes,
                     LlvmResult *result)
{
    llvm.SetTarget(module, machine->triple);
    llvm.SetModuleDataLayout(module, machine->data_layout);
    set_attributes(machine, module);
    void *options = llvm.CreatePassBuilderOptions();
    void *error = llvm.RunPasses(module, passes, machine->handle, options);
    llvm.DisposePassBuilderOptions(options);
    if (error) {
        char *message = llvm.GetErrorMessage(error);
        snprintf(result->failure, sizeof result->failure, "LLVM: %s", message);
        llvm.DisposeErrorMessage(message);
    }
    return !error;
}

static void generate_object(const LlvmMachine *machine, void *module, LlvmResult *result)
{
    void *buffer = NULL;
    char *message = NULL;
    if (llvm.TargetMachineEmitToMemoryBuffer(machine->handle, module, OBJECT_FILE, &message,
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

static LlvmResult compile(const InstructionSet *set, const char *text, size_t length,
                          const char *passes, void (*give_up)(const char *reason))
{
    const LlvmMachine *machine = machine_for(set);
    if (!machine) {
        return (LlvmResult){.failure = "this libLLVM cannot compile for that kind of processor"};
    }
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
    } else if (verify(module, &result) && optimize(machine, module, passes, &result)) {
        generate_object(machine, module, &result);
    }

    llvm.ContextDispose(context);
    llvm.ResetFatalErrorHandler();
    current_give_up = NULL;
    return result;
}

LlvmResult libllvm_compile(const InstructionSet *set, const char *text, size_t length,
                           const char *passes, void (*give_up)(const char *reason))
{
    if (!llvm_gate_enter(llvm.ResetFatalErrorHandler)) {
        return (LlvmResult){.failure = "the process is exiting"};
    }
    LlvmResult result = compile(set, text, length, passes, give_up);
    llvm_gate_leave();
    return result;
}
