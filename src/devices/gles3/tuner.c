// A hill climb: each move changes one part of the best tactic, and is repeated while it wins.
#include "devices/gles3/tuner.h"

#include <stdlib.h>

enum {
    USUAL_INVOCATIONS = 256,
    FEWEST_INVOCATIONS = 32,
    VECTOR_WORDS = 4,
    LARGEST_MERGE = 16,         // along one axis
    LARGEST_MERGED_SIZE = 4000, // instructions
    LARGEST_MERGED_PRIVATE_SIZE = 512,
    FEWEST_MERGED_ITEMS = 1 << 15, // a guess leaves this many, to keep a large GPU busy
};

typedef enum Move {
    MOVE_FUSE,
    MOVE_VECTOR, // as many items along x as make one wide access
    MOVE_UNROLL,
    MOVE_MORE_Y,
    MOVE_MORE_X,
    MOVE_STRIDED,
    MOVE_LESS_X,
    MOVE_FUSE_AGAIN, // merging has made the groups smaller
    MOVE_SMALLER_GROUP,
    MOVE_LESS_Y,
    MOVE_LARGER_GROUP,
    MOVE_COUNT,
} Move;

static const double credit_for_a_trial = 0.005; // seconds
static const double enough_sampling = 0.002;
static const double smallest_gain = 0.02;

static const Tactic plain = {.merge = {1, 1}, .unroll = 1, .invocations = USUAL_INVOCATIONS};

double item_count(const Launch *launch)
{
    const size_t *size = launch->global_size;
    return (double)size[0] * (double)size[1] * (double)size[2];
}

static bool is_worth_compiling(const TuningCase *tuning, Tactic tactic)
{
    const Survey *survey = tuning->survey;
    uint64_t merged = (uint64_t)tactic.merge[0] * tactic.merge[1];
    if (merged == 0 || (tactic.unroll > 1 && !survey->has_plain_loop) ||
        MAX(tactic.merge[0], tactic.merge[1]) > LARGEST_MERGE ||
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
    if (merged > tuning->quirks->merge_limit || !is_worth_compiling(tuning, tactic) ||
        item_count(tuning->launch) / merged < FEWEST_MERGED_ITEMS ||
        !plan(tuning, tactic, &geometry)) {
        return false;
    }
    const size_t *size = geometry.local_size;
    return size[0] * size[1] * size[2] / merged >= tuning->quirks->simd_width;
}

// Merges only where loops then share loads. Other gains are too small to risk a slower first build.
void tuner_start(Tuner *tuner, const TuningCase *tuning)
{
    *tuner = (Tuner){.best = plain, .is_settled = tuning->quirks->flags & GL_QUIRK_SOFTWARE};
    for (unsigned step = 0; step < 4; step++) {
        unsigned axis = step % 2;
        Tactic bolder = tuner->best;
        bolder.merge[axis] *= 2;
        if (tuning->survey->shared_loop_loads[axis] > 0 && is_good_guess(tuning, bolder)) {
            tuner->best = bolder;
        }
    }
}

static Tactic make_move(Tactic tactic, Move move)
{
    switch (move) {
    case MOVE_VECTOR:
        tactic.merge[0] = MAX(tactic.merge[0], VECTOR_WORDS);
        break;
    case MOVE_FUSE:
    case MOVE_FUSE_AGAIN:
        tactic.fuses_groups = true;
        break;
    case MOVE_UNROLL:
        tactic.unroll = VECTOR_WORDS;
        break;
    case MOVE_MORE_X:
    case MOVE_MORE_Y:
        tactic.merge[move == MOVE_MORE_Y] *= 2;
        break;
    case MOVE_LESS_X:
    case MOVE_LESS_Y:
        tactic.merge[move == MOVE_LESS_Y] /= 2;
        break;
    case MOVE_STRIDED:
        tactic.merge[0] = tactic.merge[0] > 1 ? tactic.merge[0] : VECTOR_WORDS;
        tactic.is_strided = true;
        break;
    case MOVE_SMALLER_GROUP:
        tactic.invocations /= 2;
        break;
    default:
        tactic.invocations *= 2;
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
    for (unsigned step = 0; step < TUNER_TRIAL_LIMIT / 2; step++, moves /= MOVE_COUNT) {
        Tactic tactic = make_move(tuner->best, (Move)(moves % MOVE_COUNT));
        Geometry geometry;
        if (is_worth_compiling(tuning, tactic) && plan(tuning, tactic, &geometry)) {
            tuner->best = tactic;
        }
    }
    tuner->is_settled = true;
}

static bool is_new(const Tuner *tuner, const TuningCase *tuning, const Geometry *geometry)
{
    for (unsigned i = 0; i < tuner->tried_count; i++) {
        Geometry known;
        if (plan(tuning, tuner->tried[i], &known) && same_geometry(&known, geometry)) {
            return false;
        }
    }
    return true;
}

static void begin_trial(Tuner *tuner, Tactic tactic)
{
    tuner->tried[tuner->tried_count++] = tactic;
    tuner->is_timing = true;
    tuner->sample_count = 0;
}

static void begin_next_trial(Tuner *tuner, const TuningCase *tuning)
{
    for (; tuner->move < MOVE_COUNT && tuner->tried_count < TUNER_TRIAL_LIMIT; tuner->move++) {
        Tactic tactic = make_move(tuner->best, (Move)tuner->move);
        Geometry geometry;
        if (is_worth_compiling(tuning, tactic) && plan(tuning, tactic, &geometry) &&
            is_new(tuner, tuning, &geometry)) {
            begin_trial(tuner, tactic);
            return;
        }
    }
    tuner->is_settled = true;
}

bool tuner_plan(Tuner *tuner, const TuningCase *tuning, Geometry *geometry)
{
    if (!tuner->is_settled && !tuner->is_timing) {
        tuner->credit += tuner->best_time * item_count(tuning->launch);
        if (tuner->tried_count == 0 && tuner->launch_count++ > 0) {
            begin_trial(tuner, tuner->best);
        } else if (tuner->credit >= credit_for_a_trial) {
            begin_next_trial(tuner, tuning);
        }
    }
    if (tuner->is_timing && plan(tuning, tuner->tried[tuner->tried_count - 1], geometry)) {
        return true;
    }
    if (!plan(tuning, tuner->best, geometry)) {
        plan(tuning, plain, geometry);
    }
    return false;
}

static int compare_times(const void *a, const void *b)
{
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

static void end_trial(Tuner *tuner, double time)
{
    tuner->is_timing = false;
    if (tuner->best_time == 0 || time < tuner->best_time * (1 - smallest_gain)) {
        tuner->best = tuner->tried[tuner->tried_count - 1];
        tuner->best_time = time;
    } else {
        tuner->move++;
    }
}

void tuner_record(Tuner *tuner, const TuningCase *tuning, double compile_time, double run_time)
{
    double items = item_count(tuning->launch);
    tuner->credit += run_time - compile_time;
    tuner->samples[tuner->sample_count++] = run_time / items;
    qsort(tuner->samples, tuner->sample_count, sizeof(double), compare_times);
    double median = tuner->samples[(tuner->sample_count - 1) / 2];
    // A shader's first launch may include work that the driver put off.
    bool is_enough =
        tuner->sample_count > 1 && median * items * tuner->sample_count >= enough_sampling;
    if (is_enough || tuner->sample_count == TUNER_SAMPLE_LIMIT) {
        end_trial(tuner, median);
    }
}

void tuner_record_refusal(Tuner *tuner)
{
    tuner->is_timing = false;
    tuner->is_settled = tuner->best_time == 0;
    tuner->move++;
}
