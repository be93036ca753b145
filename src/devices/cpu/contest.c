#include "devices/cpu/contest.h"

#include <stdlib.h>

#include "support/log.h"

// A rival is compiled once the kernel has run for about as long as that takes.
#define COMPILING_NANOSECONDS_A_BYTE 1000.0
#define LEAST_COMPILING_NANOSECONDS 2e6
// The data may change, so trials are repeated, but ever more seldom.
#define REST_FACTOR 8.0
#define LEAST_REST_NANOSECONDS 2e7
#define REQUIRED_GAIN 1.1

enum {
    DECISIVE_SCORE = 6,
    TURN_LIMIT = 64,
};

static Variant rival_variant(const Contest *contest)
{
    Variant variant = *contest->variant;
    variant.options.tile_rule = TILES_OF_RIVAL;
    return variant;
}

void contest_open(Contest *contest, const DeviceKernel *kernel, const Variant *variant,
                  const NativeEntry *modelled)
{
    *contest = (Contest){.kernel = kernel, .variant = variant, .modelled_entry = *modelled};
    contest->leader = &contest->modelled_entry;
    if (!modelled->has_rival || !native_compiles_quickly() || native_has_source(kernel)) {
        return;
    }
    Variant rival = rival_variant(contest);
    contest->rival = native_find_cached(kernel, &rival);
    contest->state = contest->rival ? CONTEST_AWAITED : CONTEST_UNASKED;
    contest->due_nanoseconds = MAX(COMPILING_NANOSECONDS_A_BYTE * (double)modelled->code_size,
                                   LEAST_COMPILING_NANOSECONDS);
}

void contest_close(Contest *contest)
{
    native_release(contest->rival);
}

// In the order ABBA, so that neither always has the first chunk of a launch, or the larger one.
static bool is_challengers_turn(const Contest *contest)
{
    return (contest->turn + 1) / 2 % 2 == 1;
}

static const NativeEntry *challenger_of(const Contest *contest)
{
    bool is_rival = contest->leader == &contest->modelled_entry;
    return is_rival ? &contest->rival_entry : &contest->modelled_entry;
}

const NativeEntry *contest_turn(const Contest *contest)
{
    return is_challengers_turn(contest) ? challenger_of(contest) : contest->leader;
}

static void begin_trial(Contest *contest)
{
    contest->state = CONTEST_IN_TRIAL;
    contest->turn = 0;
    contest->score = 0;
}

static void end_trial(Contest *contest, bool has_won)
{
    log_message(LOG_DEBUG, "cpu: `%s` %s its tiles after a trial of %u chunks",
                contest->kernel->kernel->name, has_won ? "changes" : "keeps", contest->turn);
    if (has_won) {
        contest->leader = challenger_of(contest);
    }
    contest->state = CONTEST_AT_REST;
    contest->due_nanoseconds = REST_FACTOR * contest->spent_nanoseconds + LEAST_REST_NANOSECONDS;
}

void contest_break_off(Contest *contest)
{
    end_trial(contest, false);
}

// Pairs of chunks are won or lost, so that one which the system interrupted counts for little.
static void take_turn(Contest *contest, double cost)
{
    if (contest->turn % 2 == 1) {
        double challengers = is_challengers_turn(contest) ? cost : contest->previous_cost;
        double leaders = is_challengers_turn(contest) ? contest->previous_cost : cost;
        contest->score += challengers * REQUIRED_GAIN < leaders ? 1 : -1;
    }
    contest->previous_cost = cost;
    contest->turn++;
    if (abs(contest->score) == DECISIVE_SCORE || contest->turn == TURN_LIMIT) {
        end_trial(contest, contest->score > 0);
    }
}

static void ask_for_rival(Contest *contest)
{
    Variant rival = rival_variant(contest);
    contest->rival = native_request(contest->kernel, &rival);
    contest->state = contest->rival ? CONTEST_AWAITED : CONTEST_NONE;
}

static void look_for_rival(Contest *contest)
{
    NativeStatus status = native_poll(contest->rival, &contest->rival_entry);
    if (status == NATIVE_READY) {
        begin_trial(contest);
    } else if (status == NATIVE_FAILED) {
        contest->state = CONTEST_NONE;
    }
}

void contest_report(Contest *contest, double nanoseconds, double group_cost)
{
    contest->spent_nanoseconds += nanoseconds;
    bool is_due = contest->spent_nanoseconds >= contest->due_nanoseconds;
    if (contest->state == CONTEST_IN_TRIAL) {
        take_turn(contest, group_cost);
    } else if (contest->state == CONTEST_AWAITED) {
        look_for_rival(contest);
    } else if (contest->state == CONTEST_UNASKED && is_due) {
        ask_for_rival(contest);
    } else if (contest->state == CONTEST_AT_REST && is_due) {
        begin_trial(contest);
    }
}
