// The cost model cannot know a kernel's data, such as how much the loops of neighbouring items
// differ in length. Where it is in doubt between vectors and one item at a time, the other way is
// compiled too, as a rival. The two then take turns at chunks of real launches, and the clock
// decides. They give the same results.
#pragma once

#include "devices/cpu/native/native.h"

typedef enum ContestState {
    CONTEST_NONE, // there is no rival, and will be none
    CONTEST_UNASKED,
    CONTEST_AWAITED,
    CONTEST_IN_TRIAL,
    CONTEST_AT_REST,
} ContestState;

typedef struct Contest {
    ContestState state;
    const DeviceKernel *kernel;
    const Variant *variant;
    NativeCode *rival;
    NativeEntry modelled_entry;
    NativeEntry rival_entry;
    const NativeEntry *leader; // one of those two
    double spent_nanoseconds;  // on all threads together
    double due_nanoseconds;    // when so many have been spent, the next step is taken

    // Of the trial in progress.
    unsigned turn;
    double previous_cost;
    int score; // the challenger's wins, less its losses
} Contest;

// The kernel and the variant must live, and the contest stay in its place, until contest_close.
void contest_open(Contest *contest, const DeviceKernel *kernel, const Variant *variant,
                  const NativeEntry *modelled);
// No thread may be running the rival. Accepts a zeroed contest.
void contest_close(Contest *contest);

// During a trial: the code for the next chunk of the one thread that reports.
const NativeEntry *contest_turn(const Contest *contest);

// Ends a trial whose turn cannot be taken. The leader stays.
void contest_break_off(Contest *contest);

// Reports a chunk, with what one of its groups cost. The leader may then be the other code.
void contest_report(Contest *contest, double nanoseconds, double group_cost);
