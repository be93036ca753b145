// Random functions of the vector IR must do as machine code what a plain evaluation does:
//
//     test_codegen_random [--all | --far | --reduce] FIRST_SEED COUNT
//
// --all     also compiles for the machines that cannot run here, for the verifier to check
// --far     puts gaps in the code, so that short jumps and literals are out of reach
// --reduce  drops the stores that a failure does not need, shows the function that is left, and
//           leaves its object in random.o
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compiler/codegen/ir/text_form.h"
#include "compiler/codegen/ir/validate.h"
#include "compiler/codegen/machine/assembler.h"
#include "evaluate.h"
#include "random_function.h"
#include "run_code.h"

enum {
    GUARD_SIZE = 1 << 16, // whole pages on any system
    MEMORY_SIZE = LOG_SIZE + GUARD_SIZE,
    LOG_OFFSET = WINDOW_SIZE,
    HIGH_OFFSET = MEMORY_SIZE - WINDOW_SIZE,
    FEW_REGISTERS = 6, // the parameters' are among the first so many
    STORE_LIMIT = 4096,
    GAP_SIZE = 600 * 1024, // a conditional branch of AArch64 reaches 1 MiB
    GAP_COUNT = 3,
    SKIPPED = 77,
};

typedef struct Trial {
    uint8_t *memory; // the low window, the log and the high window, between unmapped pages
    const InstructionSet *set;
    uint64_t seed;
    bool is_far;
    bool reduces;
    bool prints;
    unsigned store_count;
    bool is_dropped[STORE_LIMIT];
} Trial;

static char trial_name[96];

static void report_crash(int number)
{
    static const char words[] = " crashed\n";
    if (write(STDOUT_FILENO, trial_name, strlen(trial_name)) > 0 &&
        write(STDOUT_FILENO, words, sizeof words - 1) > 0) {
        signal(number, SIG_DFL);
        raise(number);
    }
    _exit(EXIT_FAILURE);
}

static void reset_memory(const Trial *trial)
{
    memset(trial->memory, 0xA5, MEMORY_SIZE);
    fill_at_random(trial->memory, trial->seed);
    fill_at_random(trial->memory + HIGH_OFFSET, ~trial->seed);
}

static void compare_memory(Arena *arena, const uint8_t *actual, const uint8_t *expected)
{
    if (memcmp(actual, expected, MEMORY_SIZE) == 0) {
        return;
    }
    unsigned i = 0;
    while (actual[i] == expected[i]) {
        i++;
    }
    unsigned start = i < LOG_OFFSET ? 0 : i < HIGH_OFFSET ? LOG_OFFSET : HIGH_OFFSET;
    const char *name = start == LOG_OFFSET ? "log" : start ? "high window" : "low window";
    arena_fail(arena, "byte %u of the %s is %#x, not %#x", i - start, name, actual[i], expected[i]);
}

static void save_object(const Text *object)
{
    FILE *file = fopen("random.o", "wb");
    if (!file || fwrite(object->data, object->length, 1, file) != 1 || fclose(file) != 0) {
        arena_fail(object->arena, "cannot write random.o");
    }
}

static const Machine *real_machine;
static unsigned instrs_to_gap;

static void encode_with_gaps(Assembler *assembler, const VirInstr *instr)
{
    real_machine->encode(assembler, instr);
    if (++instrs_to_gap % 29 != 0 || code_offset(assembler) > GAP_COUNT * GAP_SIZE) {
        return;
    }
    uint32_t label = new_label(assembler);
    assembler->labels.items[label] = UNPLACED;
    real_machine->jump(assembler, ALWAYS, label);
    text_append_bytes(&assembler->code, arena_alloc(assembler->code.arena, GAP_SIZE), GAP_SIZE);
    assembler->labels.items[label] = assembler->last_label_offset = code_offset(assembler);
}

static void take_registers_away(Machine *machine)
{
    for (RegisterClass kind = 0; kind < CLASS_COUNT; kind++) {
        while (__builtin_popcount(machine->allocatable[kind]) > FEW_REGISTERS) {
            machine->allocatable[kind] ^= 1U << floor_log2(machine->allocatable[kind]);
        }
    }
}

// The first store fills the stack, and must stay.
static void drop_stores(Trial *trial, VirFunction *function)
{
    VirInstrList instrs = vir_list_instrs(function->arena, function);
    trial->store_count = 0;
    for (size_t i = 0; i < instrs.count && trial->store_count < STORE_LIMIT; i++) {
        bool is_store = instrs.items[i]->op == IR_STORE || instrs.items[i]->op == VIR_MASKED_STORE;
        if (is_store && trial->is_dropped[trial->store_count++]) {
            vir_remove(instrs.items[i]);
        }
    }
}

static void run_trial(Arena *arena, void *context)
{
    Trial *trial = context;
    VirFunction *function = random_function(arena, trial->seed, &trial->set->vectors);
    drop_stores(trial, function);
    const char *fault = vir_validate(function);
    if (fault) {
        arena_fail(arena, "the generator is at fault: %s", fault);
    }
    uintptr_t base = (uintptr_t)trial->memory;
    uint64_t parameters[PARAMETER_COUNT] = {[PARAMETER_LOW_WINDOW] = base,
                                            [PARAMETER_HIGH_WINDOW] = base + HIGH_OFFSET,
                                            [PARAMETER_LOG] = base + LOG_OFFSET};
    reset_memory(trial);
    evaluate_function(function, parameters);
    const uint8_t *expected = arena_copy(arena, trial->memory, MEMORY_SIZE);

    if (trial->prints) {
        VirFunction *copy = random_function(arena, trial->seed, &trial->set->vectors);
        drop_stores(trial, copy);
        vir_tidy(copy);
        Text text = {.arena = arena};
        vir_print(copy, &text);
        fputs(text_string(&text), stdout);
    }
    real_machine = trial->set->machine;
    instrs_to_gap = 0;
    Machine machine = *real_machine;
    machine.encode = trial->is_far ? encode_with_gaps : machine.encode;
    if (trial->seed % 4 == 3) {
        take_registers_away(&machine);
    }
    MachineCode code = generate_code(function, &machine);
    if (trial->prints) {
        save_object(&code.object);
    }
    if (host_can_run(trial->set)) {
        reset_memory(trial);
        run_code(&code, parameters);
        compare_memory(arena, trial->memory, expected);
    }
}

static bool fails(Trial *trial, bool tells_why)
{
    Arena *arena = arena_create();
    bool has_failed = arena_guard(arena, run_trial, trial) != ARENA_OK;
    if (has_failed && tells_why) {
        printf("%s: %s\n", trial_name, arena_failure_reason(arena));
    }
    arena_destroy(arena);
    return has_failed;
}

static void reduce(Trial trial)
{
    for (unsigned i = trial.store_count; i-- > 1;) {
        trial.is_dropped[i] = true;
        trial.is_dropped[i] = fails(&trial, false);
    }
    trial.prints = true;
    fails(&trial, true);
}

static unsigned count_failures(Trial trial, uint64_t count)
{
    unsigned failures = 0;
    for (uint64_t end = trial.seed + count; trial.seed < end; trial.seed++) {
        snprintf(trial_name, sizeof trial_name, "%s, seed %" PRIu64, trial.set->name, trial.seed);
        bool has_failed = fails(&trial, true);
        if (has_failed && trial.reduces) {
            reduce(trial);
        }
        failures += has_failed;
    }
    printf("%s: %" PRIu64 " functions %s, %u failed\n", trial.set->name, count,
           host_can_run(trial.set) ? "run" : "compiled", failures);
    return failures;
}

int main(int argc, char **argv)
{
    const char *option = argc == 4 ? argv[1] : "";
    bool takes_all = strcmp(option, "--all") == 0;
    Trial trial = {.is_far = strcmp(option, "--far") == 0,
                   .reduces = strcmp(option, "--reduce") == 0};
    if (argc != 3 + (takes_all || trial.is_far || trial.reduces)) {
        fprintf(stderr, "usage: %s [--all | --far | --reduce] FIRST_SEED COUNT\n", argv[0]);
        return 2;
    }
    uint8_t *pages =
        mmap(NULL, MEMORY_SIZE + 2 * GUARD_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED ||
        mprotect(pages + GUARD_SIZE, MEMORY_SIZE, PROT_READ | PROT_WRITE) != 0) {
        perror("cannot map memory");
        return EXIT_FAILURE;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(crashes); i++) {
        signal(crashes[i], report_crash);
    }
    trial.memory = pages + GUARD_SIZE;
    trial.seed = strtoull(argv[argc - 2], NULL, 0);
    unsigned failures = 0;
    bool has_machine = false;
    for (trial.set = instruction_sets; trial.set < instruction_sets + SET_COUNT; trial.set++) {
        if (trial.set->machine && (takes_all || host_can_run(trial.set))) {
            failures += count_failures(trial, strtoull(argv[argc - 1], NULL, 0));
            has_machine = true;
        }
    }
    return !has_machine ? SKIPPED : failures > 0;
}
