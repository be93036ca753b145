// Random functions of the vector IR must do as machine code what a plain evaluation does:
//
//     test_codegen_random [--all | --print] FIRST_SEED COUNT
//
// With --all it also compiles for the machines that cannot run here, which in a debug build has the
// validator and the allocator's verifier check them. With --print it shows each function, and
// leaves its object in random.o.
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compiler/codegen/ir/text_form.h"
#include "compiler/codegen/ir/validate.h"
#include "evaluate.h"
#include "random_function.h"
#include "run_code.h"

enum {
    GUARD_SIZE = 1 << 16, // whole pages on any system
    MEMORY_SIZE = LOG_SIZE + GUARD_SIZE,
    LOG_OFFSET = WINDOW_SIZE,
    HIGH_OFFSET = MEMORY_SIZE - WINDOW_SIZE,
    SKIPPED = 77,
};

typedef struct Trial {
    uint8_t *memory; // the low window, the log and the high window, between unmapped pages
    const InstructionSet *set;
    uint64_t seed;
    bool prints;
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

static void run_trial(Arena *arena, void *context)
{
    const Trial *trial = context;
    VirFunction *function = random_function(arena, trial->seed, &trial->set->vectors);
    if (trial->prints) {
        Text text = {.arena = arena};
        vir_print(function, &text);
        printf("; %s\n%s", trial_name, text_string(&text));
    }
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

    MachineCode code = generate_code(function, trial->set->machine);
    if (trial->prints) {
        save_object(&code.object);
    }
    if (host_can_run(trial->set)) {
        reset_memory(trial);
        run_code(&code, parameters);
        compare_memory(arena, trial->memory, expected);
    }
}

static unsigned count_failures(Trial trial, uint64_t count)
{
    unsigned failures = 0;
    for (uint64_t end = trial.seed + count; trial.seed < end; trial.seed++) {
        snprintf(trial_name, sizeof trial_name, "%s, seed %" PRIu64, trial.set->name, trial.seed);
        Arena *arena = arena_create();
        if (arena_guard(arena, run_trial, &trial) != ARENA_OK) {
            printf("%s: %s\n", trial_name, arena_failure_reason(arena));
            failures++;
        }
        arena_destroy(arena);
    }
    printf("%s: %" PRIu64 " functions %s, %u failed\n", trial.set->name, count,
           host_can_run(trial.set) ? "run" : "compiled", failures);
    return failures;
}

int main(int argc, char **argv)
{
    bool takes_all = argc == 4 && strcmp(argv[1], "--all") == 0;
    bool prints = argc == 4 && strcmp(argv[1], "--print") == 0;
    if (argc != 3 + (takes_all || prints)) {
        fprintf(stderr, "usage: %s [--all | --print] FIRST_SEED COUNT\n", argv[0]);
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
    Trial trial = {pages + GUARD_SIZE, .seed = strtoull(argv[argc - 2], NULL, 0), .prints = prints};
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
