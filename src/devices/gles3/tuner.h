// Chooses a kernel's tactic for launches of about one size. It starts from a guess, and once the
// kernel has run for long enough to pay for more shaders, it times real launches with nearby
// tactics and keeps the quickest. No launch runs twice. Nothing here calls GL or reads a clock.
#pragma once

#include "devices/gles3/geometry.h"

enum {
    TUNER_TRIAL_LIMIT = 14,
    TUNER_SAMPLE_LIMIT = 15,
};

typedef struct Tuner {
    Tactic best;
    bool is_settled;
    double best_time; // seconds a work-item; 0 until measured
    double credit;    // seconds spent running, less those spent compiling for trials
    uint64_t launch_count;

    Tactic tried[TUNER_TRIAL_LIMIT];
    unsigned tried_count;
    unsigned move;  // the next to make from `best`
    bool is_timing; // the last of `tried`
    double samples[TUNER_SAMPLE_LIMIT];
    unsigned sample_count;
} Tuner;

typedef struct TuningCase {
    const Survey *survey;
    const ShaderTarget *target;
    const GlQuirks *quirks;
    const Launch *launch;
} TuningCase;

double item_count(const Launch *launch);

void tuner_start(Tuner *tuner, const TuningCase *tuning);

// Settles on a tactic that tuning could reach, chosen by a hash of the launch's sizes.
void tuner_settle_at_random(Tuner *tuner, const TuningCase *tuning);

// Arranges this launch. If it returns true, the tuner wants to be told how the launch went.
bool tuner_plan(Tuner *tuner, const TuningCase *tuning, Geometry *geometry);
void tuner_record(Tuner *tuner, const TuningCase *tuning, double compile_time, double run_time);
void tuner_record_refusal(Tuner *tuner);
