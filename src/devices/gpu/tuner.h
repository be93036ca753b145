// Chooses a kernel's tactic for launches of about one size. It starts from a guess, and once the
// kernel has run for long enough to pay for more shaders, it times real launches with nearby
// tactics and keeps the quickest. No launch runs twice. Nothing here calls a driver or reads a
// clock.
#pragma once

#include "devices/gpu/driver.h"
#include "devices/gpu/geometry.h"

enum {
    TUNER_TRIAL_LIMIT = 28,
    TUNER_SAMPLE_LIMIT = 21,
};

typedef struct Trial {
    Tactic tactic;
    bool is_over;
    double time;      // seconds a launch, once it is over
    double best_time; // those of the best tactic, measured in turn with it
} Trial;

// Seconds a work-item, in increasing order.
typedef struct Samples {
    double times[TUNER_SAMPLE_LIMIT];
    unsigned count;
} Samples;

typedef struct Tuner {
    Tactic guess;
    Tactic best;
    bool is_settled;
    double best_time; // seconds a work-item; 0 until measured
    double credit;    // seconds spent running, less those spent on the trials' shaders
    uint64_t launch_count;

    Trial trials[TUNER_TRIAL_LIMIT];
    unsigned trial_count;
    unsigned round_count;
    bool has_improved; // in this round
    Trial *timed;      // the one that `trial_samples` belong to
    bool is_timing_best;
    Samples trial_samples;
    Samples best_samples;
} Tuner;

typedef enum ShaderState {
    SHADER_READY,
    SHADER_PENDING, // the driver is compiling it in the background
    SHADER_REFUSED,
} ShaderState;

typedef struct TuningCase TuningCase;
struct TuningCase {
    const Survey *survey;
    const ShaderTarget *target;
    const GpuDriver *driver;
    const Launch *launch;
    // Starts on the shader if need be, and adds the seconds that this took to `spent`.
    ShaderState (*ask_for_shader)(const TuningCase *tuning, const Geometry *geometry,
                                  double *spent);
    void *context;
    bool compiles_in_background;
    bool has_stopwatch; // so times are the GPU's own, without the host's wait for it
};

void tuner_start(Tuner *tuner, const TuningCase *tuning);

// Starts from the tactic that merges nothing, in place of the guess.
void tuner_start_plainly(Tuner *tuner, const TuningCase *tuning);

// Settles on a tactic that tuning could reach, chosen by a hash of the launch's sizes.
void tuner_settle_at_random(Tuner *tuner, const TuningCase *tuning);

// Arranges this launch. If it returns true, the tuner wants to be told how long the launch takes.
bool tuner_plan(Tuner *tuner, const TuningCase *tuning, Geometry *geometry);

// The launch that was planned last did not run, so it is no reason to ask for more shaders.
void tuner_withdraw(Tuner *tuner);

// Returns the trial if this ends it.
const Trial *tuner_record(Tuner *tuner, const TuningCase *tuning, double seconds);
