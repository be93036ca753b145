// A hill climb in rounds. Each round tries every move from the best tactic so far; where the driver
// compiles in the background, several shaders are made at once.
#include "devices/gpu/tuner.h"

#include <stdlib.h>
#include <string.h>

enum {
    USUAL_INVOCATIONS = 256,
    FEWEST_INVOCATIONS = 32,
    VECTOR_WORDS = 4,
    LARGEST_MERGE = 16,         // along one axis
    LARGEST_MERGED_SIZE = 4000, // instructions
    LARGEST_MERGED_PRIVATE_SIZE = 512,
    FEWEST_MERGED_ITEMS = 1 << 15, // a guess leaves this many, to keep a large GPU busy
    FEWEST_PACKED_ITEMS = 1 << 14, // before merging
    LARGEST_PACKED_SIZE = 400,     // instructions, likewise
    MOST_PACKED_LOADS = 40,        // after merging; more halve the occupancy of a Mali
    SMALL_MERGE_LIMIT = 4,         // of the families with as few registers
    ROUND_LIMIT = 4,
    PENDING_LIMIT = 3, // part of each compilation holds up launches, so early results come first
    RANDOM_MOVE_COUNT = 7,
};

// In the order of their promise.
typedef enum Move {
    MOVE_NONE, // but for what every move adds: unrolling, and fusing groups
    MOVE_MUCH_MORE_Y,
    MOVE_VECTOR,
    MOVE_STRIDED,
    MOVE_MORE_X,
    MOVE_MORE_Y,
    MOVE_LESS_X,
    MOVE_LESS_Y,
    MOVE_SMALLER_GROUP,
    MOVE_LARGER_GROUP,
    MOVE_MORE_UNROLLING,
    MOVE_COUNT,
} Move;

// A GPU's clocks drift, so a trial is timed in turn with the best tactic. Only one launch in three
// can be slowed by a trial or by its compilation.
typedef enum Turn {
    TURN_OF_TRIAL,
    TURN_OF_BEST,
    TURN_UNTIMED,
    TURN_COUNT,
} Turn;

// In seconds.
static const double credit_for_a_round = 0.01;
static const double enough_sampling = 0.0015;
// About what a launch that does nothing seems to take, on the host's clock and on the GPU's.
static const double host_overhead = 40e-6;
static const double stopwatch_overhead = 8e-6;

static const double smallest_gain = 0.02;

// A trial ends at once if it is slower by this factor, and by more than a cold start could explain.
static const double clear_loss = 1.25;
static const double cold_start = 15e-6;

// Up to this much work, a draft saves more time in the driver's compiler than it loses running.
static const double most_steps_of_a_draft = 1e11;

static const Tactic plain = {.merge = {1, 1}, .unroll = 1, .invocations = USUAL_INVOCATIONS};

static double item_count(const Launch *launch)
{
    const size_t *size = launch->global_size;
    return (double)size[0] * (double)size[1] * (double)size[2];
}

static bool is_worth_compiling(const TuningCase *tuning, Tactic tactic)
{
    const Survey *survey = tuning->survey;
    uint64_t merged = (uint64_t)tactic.merge[0] * tactic.merge[1];
    if (merged == 0 || MAX(tactic.merge[0], tactic.merge[1]) > LARGEST_MERGE ||
        tactic.invocations < FEWEST_INVOCATIONS ||
        tactic.invocations > tuning->target->max_invocations) {
        return false;
    }
    return merged == 1 || (!survey->may_wait && survey->size * merged <= LARGEST_MERGED_SIZE &&
                           survey->private_size * merged <= LARGEST_MERGED_PRIVATE_SIZE);
}

static bool plan(const TuningCase *tuning, Tactic tactic, Geometry *geometry)
{
    return plan_geometry(tuning->survey, tuning->target, tuning->launch, tactic, geometry);
}

static bool is_good_guess(const TuningCase *tuning, Tactic tactic)
{
    unsigned merged = tactic.merge[0] * tactic.merge[1];
    Geometry geometry;
    if (merged > tuning->driver->family.merge_limit || !is_worth_compiling(tuning, tactic) ||
        item_count(tuning->launch) / merged < FEWEST_MERGED_ITEMS ||
        !plan(tuning, tactic, &geometry)) {
        return false;
    }
    const size_t *size = geometry.local_size;
    return size[0] * size[1] * size[2] / merged >= tuning->driver->family.simd_width;
}

static bool wants_draft(const TuningCase *tuning)
{
    if (!tuning->compiles_in_background || !tuning->survey->has_loop ||
        tuning->driver->identity.is_software) {
        return false;
    }
    const Launch *launch = tuning->launch;
    WorkInputs inputs = {launch->argument_block, launch->global_offset, launch->global_size,
                         launch->local_size};
    double steps = estimate_work(&tuning->survey->work, &inputs).steps * item_count(launch);
    return steps <= most_steps_of_a_draft;
}

static void start_from(Tuner *tuner, const TuningCase *tuning, Tactic guess)
{
    *tuner = (Tuner){.guess = guess,
                     .best = guess,
                     .is_settled = tuning->driver->identity.is_software,
                     .trials = {{.tactic = guess, .is_over = true}},
                     .trial_count = 1,
                     .has_improved = true};
    tuner->guess.is_draft = wants_draft(tuning);
}

// A byte or short that the target cannot store costs two atomics, unless its word is stored whole.
// Beside a loop or much other work, that hardly counts.
static Tactic pack_small_stores(const TuningCase *tuning)
{
    uint32_t size = tuning->survey->packed_store_size;
    uint32_t storage = size == 1 ? SHADER_BYTE_STORAGE : SHADER_SHORT_STORAGE;
    if (size == 0 || usable_capabilities(tuning->target) & storage || tuning->survey->has_loop ||
        tuning->survey->size > LARGEST_PACKED_SIZE ||
        item_count(tuning->launch) < FEWEST_PACKED_ITEMS) {
        return plain;
    }
    if (tuning->driver->family.merge_limit <= SMALL_MERGE_LIMIT &&
        tuning->survey->load_count * tuning->survey->packed_items > MOST_PACKED_LOADS) {
        return plain;
    }
    Tactic packed = plain;
    packed.merge[0] = (uint8_t)tuning->survey->packed_items;
    Geometry geometry;
    return is_worth_compiling(tuning, packed) && plan(tuning, packed, &geometry) ? packed : plain;
}

// A few long items in groups of the usual size would leave most of the GPU's cores idle.
static Tactic spread_few_items(const TuningCase *tuning, Tactic tactic)
{
    const GpuDriver *driver = tuning->driver;
    if (tuning->survey->has_loop && !tuning->survey->sees_groups && !driver->identity.is_software &&
        item_count(tuning->launch) < (double)USUAL_INVOCATIONS * driver->family.compute_units) {
        tactic.invocations = (uint16_t)MAX(driver->family.simd_width, FEWEST_INVOCATIONS);
    }
    return tactic;
}

// Merges only to fill words, and where loops then share loads both ways, as in a matrix product.
// Other gains are too small to risk a slower first build.
void tuner_start(Tuner *tuner, const TuningCase *tuning)
{
    Tactic guess = spread_few_items(tuning, pack_small_stores(tuning));
    const uint32_t *shared = tuning->survey->shared_loop_loads;
    bool shares = shared[0] > 0 && shared[1] > 0 && tuning->launch->global_size[1] > 1;
    for (unsigned step = 0; step < 4 && shares; step++) {
        Tactic bolder = guess;
        bolder.merge[step % 2] *= 2;
        guess = is_good_guess(tuning, bolder) ? bolder : guess;
    }
    start_from(tuner, tuning, guess);
}

void tuner_start_plainly(Tuner *tuner, const TuningCase *tuning)
{
    start_from(tuner, tuning, plain);
}

static Tactic make_move(const Survey *survey, Tactic tactic, Move move)
{
    tactic.fuses_groups = true;
    tactic.unroll = survey->has_plain_loop ? MAX(tactic.unroll, VECTOR_WORDS) : 1;
    switch (move) {
    case MOVE_VECTOR:
    case MOVE_STRIDED:
        tactic.merge[0] = tactic.merge[0] > 1 ? tactic.merge[0] : VECTOR_WORDS;
        tactic.is_strided = move == MOVE_STRIDED;
        break;
    case MOVE_MUCH_MORE_Y:
        tactic.merge[1] = MAX(tactic.merge[1], VECTOR_WORDS);
        break;
    case MOVE_MORE_X:
    case MOVE_MORE_Y:
        tactic.merge[move == MOVE_MORE_Y] *= 2;
        break;
    case MOVE_LESS_X:
    case MOVE_LESS_Y:
        tactic.merge[move == MOVE_LESS_Y] /= 2;
        break;
    case MOVE_SMALLER_GROUP:
        tactic.invocations /= 2;
        break;
    case MOVE_LARGER_GROUP:
        tactic.invocations *= 2;
        break;
    case MOVE_MORE_UNROLLING:
        tactic.unroll = survey->has_plain_loop ? 2 * VECTOR_WORDS : 1;
        break;
    default:
        break;
    }
    tactic.is_strided &= tactic.merge[0] > 1;
    return tactic;
}

void tuner_settle_at_random(Tuner *tuner, const TuningCase *tuning)
{
    const Launch *launch = tuning->launch;
    uint64_t moves = hash_bytes(launch->global_size, sizeof launch->global_size) ^
                     hash_bytes(launch->local_size, sizeof launch->local_size) >> 1;
    for (unsigned step = 0; step < RANDOM_MOVE_COUNT; step++, moves /= MOVE_COUNT) {
        Tactic tactic = make_move(tuning->survey, tuner->best, (Move)(moves % MOVE_COUNT));
        tactic.is_draft = moves % 4 == 0;
        Geometry geometry;
        if (is_worth_compiling(tuning, tactic) && plan(tuning, tactic, &geometry)) {
            tuner->guess = tuner->best = tactic;
        }
    }
    tuner->is_settled = true;
}

static bool is_new(const Tuner *tuner, const TuningCase *tuning, Tactic tactic)
{
    Geometry geometry;
    if (!is_worth_compiling(tuning, tactic) || !plan(tuning, tactic, &geometry)) {
        return false;
    }
    for (unsigned i = 0; i < tuner->trial_count; i++) {
        Geometry known;
        if (plan(tuning, tuner->trials[i].tactic, &known) && same_geometry(&known, &geometry)) {
            return false;
        }
    }
    return true;
}

static void begin_round(Tuner *tuner, const TuningCase *tuning)
{
    tuner->round_count++;
    tuner->has_improved = false;
    for (Move move = 0; move < MOVE_COUNT && tuner->trial_count < TUNER_TRIAL_LIMIT; move++) {
        Tactic tactic = make_move(tuning->survey, tuner->best, move);
        if (is_new(tuner, tuning, tactic)) {
            tuner->trials[tuner->trial_count++] = (Trial){.tactic = tactic};
        }
    }
}

static void move_on(Tuner *tuner, const TuningCase *tuning)
{
    for (unsigned i = 0; i < tuner->trial_count; i++) {
        if (!tuner->trials[i].is_over) {
            return;
        }
    }
    if (!tuner->has_improved || tuner->round_count == ROUND_LIMIT) {
        tuner->is_settled = true;
    } else if (tuner->credit >= credit_for_a_round) {
        begin_round(tuner, tuning);
    }
}

static ShaderState ask_for(Tuner *tuner, const TuningCase *tuning, Tactic tactic,
                           Geometry *geometry)
{
    if (!plan(tuning, tactic, geometry)) {
        return SHADER_REFUSED;
    }
    double spent = 0;
    ShaderState state = tuning->ask_for_shader(tuning, geometry, &spent);
    tuner->credit -= spent;
    return state;
}

// Finds a trial whose shader is ready, asking for shaders while the credit lasts.
static bool plan_trial(Tuner *tuner, const TuningCase *tuning, Geometry *geometry)
{
    if (tuner->timed) {
        return ask_for(tuner, tuning, tuner->timed->tactic, geometry) == SHADER_READY;
    }
    unsigned pending = 0;
    for (unsigned i = 0; i < tuner->trial_count && pending < PENDING_LIMIT; i++) {
        Trial *trial = &tuner->trials[i];
        if (tuner->credit < 0) {
            break;
        }
        if (trial->is_over) {
            continue;
        }
        ShaderState state = ask_for(tuner, tuning, trial->tactic, geometry);
        trial->is_over = state == SHADER_REFUSED;
        pending += state == SHADER_PENDING;
        if (state == SHADER_READY) {
            tuner->timed = trial;
            return true;
        }
    }
    return false;
}

// Until the best tactic has a shader for this launch, the guess stands in. A kernel that runs only
// once never asks for more.
static void plan_best(Tuner *tuner, const TuningCase *tuning, Geometry *geometry)
{
    bool has_moved = memcmp(&tuner->best, &tuner->guess, sizeof(Tactic)) != 0;
    if (has_moved && tuner->launch_count > 1 &&
        ask_for(tuner, tuning, tuner->best, geometry) == SHADER_READY) {
        return;
    }
    if (!plan(tuning, tuner->guess, geometry)) {
        plan(tuning, plain, geometry);
    }
}

bool tuner_plan(Tuner *tuner, const TuningCase *tuning, Geometry *geometry)
{
    Turn turn = tuner->is_settled ? TURN_UNTIMED : (Turn)(tuner->launch_count++ % TURN_COUNT);
    double overhead = tuning->has_stopwatch ? stopwatch_overhead : host_overhead;
    tuner->credit += MAX(tuner->best_time * item_count(tuning->launch) - overhead, 0);
    tuner->is_timing_best =
        turn == TURN_OF_BEST &&
        (tuner->best_time == 0 || tuner->best_samples.count < tuner->trial_samples.count);
    if (turn == TURN_OF_TRIAL && tuner->best_time > 0) {
        move_on(tuner, tuning);
        if (plan_trial(tuner, tuning, geometry)) {
            return true;
        }
    }
    plan_best(tuner, tuning, geometry);
    return tuner->is_timing_best;
}

void tuner_withdraw(Tuner *tuner)
{
    tuner->launch_count -= tuner->launch_count > 0;
}

static int compare_times(const void *a, const void *b)
{
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

static double median(const Samples *samples)
{
    return samples->times[(samples->count - 1) / 2];
}

static const Trial *end_trial(Tuner *tuner, double items)
{
    Trial *trial = tuner->timed;
    double time = median(&tuner->trial_samples);
    trial->is_over = true;
    trial->time = time * items;
    trial->best_time = tuner->best_time * items;
    if (time < tuner->best_time * (1 - smallest_gain)) {
        tuner->best = trial->tactic;
        tuner->best_time = time;
        tuner->has_improved = true;
    }
    tuner->timed = NULL;
    tuner->trial_samples.count = 0;
    return trial;
}

static bool has_clearly_lost(const Tuner *tuner, double items)
{
    const Samples *best = &tuner->best_samples;
    return tuner->timed && tuner->trial_samples.count > 0 &&
           tuner->trial_samples.times[0] >
               best->times[best->count - 1] * clear_loss + cold_start / items;
}

const Trial *tuner_record(Tuner *tuner, const TuningCase *tuning, double seconds)
{
    double items = item_count(tuning->launch);
    Samples *samples = tuner->is_timing_best ? &tuner->best_samples : &tuner->trial_samples;
    samples->times[samples->count++] = seconds / items;
    qsort(samples->times, samples->count, sizeof(double), compare_times);
    bool is_enough = samples->count == TUNER_SAMPLE_LIMIT ||
                     median(samples) * items * samples->count >= enough_sampling;
    if (!tuner->is_timing_best || !(is_enough || has_clearly_lost(tuner, items))) {
        return NULL;
    }
    tuner->best_time = median(samples);
    samples->count = 0;
    return tuner->timed ? end_trial(tuner, items) : NULL;
}
