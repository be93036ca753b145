// One way of running kernels. Each has a process of its own, because a driver reads its settings
// once, and so that a crash or a hang is an outcome like any other.
#pragma once

#include <sys/types.h>

#include "generator.h"

typedef enum OutcomeKind {
    OUTCOME_FINISHED,
    OUTCOME_NO_DEVICE,
    OUTCOME_ERROR,
    OUTCOME_CRASH,
    OUTCOME_TIMEOUT,
} OutcomeKind;

typedef struct Outcome {
    OutcomeKind kind;
    uint64_t checksum; // of every buffer that the kernel may write
    char message[400];
} Outcome;

typedef struct EngineSetting {
    const char *variable;
    const char *value;
} EngineSetting;

typedef struct Engine {
    const char *name;
    const char *build_options;
    EngineSetting settings[4];
    pid_t process; // 0 until it is needed
    int socket;
} Engine;

Outcome engine_run(Engine *engine, const Recipe *recipe);
void engine_stop(Engine *engine);
