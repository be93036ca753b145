// The program's threads may round differently, flush denormals or trap. The driver's work on them
// goes between these two calls.
#pragma once

#include <fenv.h>

static inline void float_mode_enter(fenv_t *callers)
{
    fegetenv(callers);
    fesetenv(FE_DFL_ENV);
}

static inline void float_mode_leave(const fenv_t *callers)
{
    fesetenv(callers);
}
