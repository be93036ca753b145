// Runs random kernels on the unoptimised interpreter and on other engines, and reports each
// difference. It can also shrink a kernel to the least that still shows its difference.
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine.h"

enum {
    EXIT_USAGE = 2,
    EXIT_SKIPPED = 77,
    ENGINE_LIMIT = 8,
};

static const char usage[] =
    "usage: random_kernels [OPTION...] FIRST_SEED [COUNT]\n"
    "  --engine NAME  compare this with the unoptimised interpreter; may be repeated:\n"
    "                 interpreter, native, gles3 (the default three), native-tactics,\n"
    "                 vulkan, vulkan-tactics, vulkan-minimum,\n"
    "                 gles3-tactics, gles3-minimum, gles2, precompiled,\n"
    "                 or the path of another driver's ICD file or folder\n"
    "  --jobs N       divide the seeds among N processes\n"
    "  --print        print each kernel, and run nothing\n"
    "  --reduce       print the smallest kernel that still shows each difference\n";

static const Engine known_engines[] = {
    {"reference", "-w -cl-opt-disable", {{"ANYCL_DEVICES", "cpu"}, {"ANYCL_JIT", "off"}}, 0, 0},
    {"interpreter", "-w", {{"ANYCL_DEVICES", "cpu"}, {"ANYCL_JIT", "off"}}, 0, 0},
    {"native", "-w", {{"ANYCL_DEVICES", "cpu"}, {"ANYCL_JIT", "only"}}, 0, 0},
    {"native-tactics",
     "-w",
     {{"ANYCL_DEVICES", "cpu"}, {"ANYCL_JIT", "only"}, {"ANYCL_CPU_TUNING", "random"}},
     0,
     0},
    {"precompiled",
     "-w",
     {{"ANYCL_DEVICES", "cpu"},
      {"ANYCL_JIT", "only"},
      {"ANYCL_CPU_TUNING", "random"},
      {"TEST_PRECOMPILE", "1"}},
     0,
     0},
    {"spirv", "-w", {{"ANYCL_DEVICES", "cpu"}, {"TEST_TO_SPIRV", "to_spirv -O2"}}, 0, 0},
    {"vulkan", "-w", {{"ANYCL_DEVICES", "vulkan"}, {"ANYCL_FALLBACK", "off"}}, 0, 0},
    {"vulkan-tactics",
     "-w",
     {{"ANYCL_DEVICES", "vulkan"}, {"ANYCL_FALLBACK", "off"}, {"ANYCL_GLES_TUNING", "random"}},
     0,
     0},
    {"vulkan-minimum",
     "-w",
     {{"ANYCL_DEVICES", "vulkan"}, {"ANYCL_FALLBACK", "off"}, {"ANYCL_VULKAN_LIMITS", "minimum"}},
     0,
     0},
    {"gles3", "-w", {{"ANYCL_DEVICES", "gles3"}, {"ANYCL_FALLBACK", "off"}}, 0, 0},
    {"gles3-tactics",
     "-w",
     {{"ANYCL_DEVICES", "gles3"}, {"ANYCL_FALLBACK", "off"}, {"ANYCL_GLES_TUNING", "random"}},
     0,
     0},
    {"gles3-minimum",
     "-w",
     {{"ANYCL_DEVICES", "gles3"}, {"ANYCL_FALLBACK", "off"}, {"ANYCL_GLES_LIMITS", "minimum"}},
     0,
     0},
    {"gles2", "-w", {{"ANYCL_DEVICES", "gles2"}, {"ANYCL_GLES_LIMITS", "minimum"}}, 0, 0},
};

typedef struct Campaign {
    Engine engines[ENGINE_LIMIT]; // the first is the reference
    size_t engine_count;
    uint32_t first_seed;
    uint32_t seed_count;
    uint32_t job_count;
    bool prints;
    bool reduces;
} Campaign;

static bool add_engine(Campaign *campaign, const char *name)
{
    Engine engine = {.name = name, .build_options = "-w", .settings = {{"OCL_ICD_VENDORS", name}}};
    bool exists = strchr(name, '/') != NULL;
    for (size_t i = 0; i < COUNT_OF(known_engines); i++) {
        if (strcmp(known_engines[i].name, name) == 0) {
            engine = known_engines[i];
            exists = true;
        }
    }
    if (!exists || campaign->engine_count == ENGINE_LIMIT) {
        return false;
    }
    campaign->engines[campaign->engine_count++] = engine;
    return true;
}

static void print_kernel(const Recipe *recipe)
{
    Arena *arena = arena_create();
    RandomKernel kernel = generate_kernel(arena, recipe);
    printf("// seed %u: n = %d, pitch = %d, total = %d%s\n", recipe->seed, kernel.n, kernel.pitch,
           kernel.total, kernel.twin_is_out ? ", twin = out" : "");
    for (unsigned i = 0; i < kernel.dimensions; i++) {
        printf("// dimension %u: %zu items from %zu, in groups of %zu\n", i, kernel.global_size[i],
               kernel.global_offset[i], kernel.needs_local_size ? kernel.local_size[i] : 0);
    }
    fputs(kernel.source, stdout);
    arena_destroy(arena);
}

static bool agree(const Outcome *reference, const Outcome *outcome)
{
    return reference->kind == OUTCOME_FINISHED && outcome->kind == OUTCOME_FINISHED &&
           reference->checksum == outcome->checksum;
}

static bool fails_alike(Engine *reference, Engine *engine, const Recipe *recipe, OutcomeKind kind)
{
    Outcome outcome = engine_run(engine, recipe);
    if (outcome.kind != kind || kind != OUTCOME_FINISHED) {
        return outcome.kind == kind;
    }
    Outcome expected = engine_run(reference, recipe);
    return expected.kind == OUTCOME_FINISHED && !agree(&expected, &outcome);
}

// Leaves out each site in turn, outer ones first, and puts back those that the failure needs.
static void reduce(Engine *reference, Engine *engine, Recipe recipe, OutcomeKind kind)
{
    Arena *arena = arena_create();
    RandomKernel best = generate_kernel(arena, &recipe);
    for (uint32_t site = 0; site < best.site_count; site++) {
        Recipe smaller = recipe;
        smaller.omitted[site / 8] |= 1U << site % 8;
        Arena *trial_arena = arena_create();
        RandomKernel trial = generate_kernel(trial_arena, &smaller);
        if (strcmp(trial.source, best.source) != 0 &&
            fails_alike(reference, engine, &smaller, kind)) {
            recipe = smaller;
            best.source = arena_copy_string(arena, trial.source);
        }
        arena_destroy(trial_arena);
    }
    arena_destroy(arena);
    print_kernel(&recipe);
}

// Returns an exit status.
static int check_seed(Campaign *campaign, const Recipe *recipe)
{
    Engine *reference = &campaign->engines[0];
    Outcome expected = engine_run(reference, recipe);
    int status = EXIT_SUCCESS;
    for (size_t i = expected.kind == OUTCOME_FINISHED; i < campaign->engine_count; i++) {
        Engine *engine = &campaign->engines[i];
        Outcome outcome = i == 0 ? expected : engine_run(engine, recipe);
        if (agree(&expected, &outcome)) {
            continue;
        }
        printf("seed %u, %s: %s\n", recipe->seed, engine->name,
               outcome.kind == OUTCOME_FINISHED ? "the result differs" : outcome.message);
        if (i > 0 && outcome.kind == OUTCOME_NO_DEVICE) {
            return EXIT_SKIPPED;
        }
        if (campaign->reduces) {
            reduce(reference, engine, *recipe, outcome.kind);
        }
        status = EXIT_FAILURE;
        if (i == 0 || campaign->reduces) {
            break;
        }
    }
    return status;
}

static int run_job(Campaign *campaign, uint32_t job)
{
    unsigned checked = 0;
    unsigned failed = 0;
    int status = EXIT_SUCCESS;
    for (uint64_t i = job; i < campaign->seed_count && status != EXIT_SKIPPED;
         i += campaign->job_count) {
        status = check_seed(campaign, &(Recipe){.seed = campaign->first_seed + (uint32_t)i});
        checked += status != EXIT_SKIPPED;
        failed += status == EXIT_FAILURE;
    }
    for (size_t i = 0; i < campaign->engine_count; i++) {
        engine_stop(&campaign->engines[i]);
    }
    printf("%u of %u kernels agree\n", checked - failed, checked);
    return failed ? EXIT_FAILURE : status;
}

static int run_jobs(Campaign *campaign)
{
    int status = EXIT_SUCCESS;
    for (uint32_t job = 0; job < campaign->job_count; job++) {
        pid_t process = fork();
        if (process == 0) {
            exit(run_job(campaign, job));
        }
        if (process < 0) {
            perror("fork");
            status = EXIT_FAILURE;
        }
    }
    for (int result = 0; wait(&result) > 0;) {
        if (result != 0 && status != EXIT_FAILURE) {
            status = WIFEXITED(result) ? WEXITSTATUS(result) : EXIT_FAILURE;
        }
    }
    return status;
}

static bool parse_number(const char *text, uint32_t *number)
{
    char *end = NULL;
    uintmax_t value = strtoumax(text, &end, 10);
    *number = (uint32_t)value;
    return end != text && *end == '\0' && value <= UINT32_MAX;
}

static bool parse_arguments(int count, char **arguments, Campaign *campaign)
{
    static const struct option options[] = {
        {"engine", required_argument, NULL, 'e'},
        {"jobs", required_argument, NULL, 'j'},
        {"print", no_argument, NULL, 'p'},
        {"reduce", no_argument, NULL, 'r'},
        {0},
    };
    for (int option = 0; (option = getopt_long(count, arguments, "", options, NULL)) != -1;) {
        if (option == '?' || (option == 'e' && !add_engine(campaign, optarg)) ||
            (option == 'j' && !parse_number(optarg, &campaign->job_count))) {
            return false;
        }
        campaign->prints |= option == 'p';
        campaign->reduces |= option == 'r';
    }
    int rest = count - optind;
    return (rest == 1 || rest == 2) && campaign->job_count > 0 &&
           parse_number(arguments[optind], &campaign->first_seed) &&
           (rest == 1 || parse_number(arguments[optind + 1], &campaign->seed_count));
}

int main(int count, char **arguments)
{
    Campaign campaign = {.seed_count = 1, .job_count = 1};
    add_engine(&campaign, "reference");
    if (!parse_arguments(count, arguments, &campaign)) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    if (campaign.prints) {
        for (uint32_t i = 0; i < campaign.seed_count; i++) {
            print_kernel(&(Recipe){.seed = campaign.first_seed + i});
        }
        return EXIT_SUCCESS;
    }
    if (campaign.engine_count == 1) {
        add_engine(&campaign, "interpreter");
        add_engine(&campaign, "native");
        add_engine(&campaign, "gles3");
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    return run_jobs(&campaign);
}
