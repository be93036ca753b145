#include "devices/gpu/interim.h"

enum {
    ACCESS_SIZE_IN_SOFTWARE = 32, // instructions; such a driver makes a loop over the lanes of each
    MARGIN_FOR_OPEN_LOOPS = 16,
};

// In seconds. The first two are between what a server and a phone take.
static const double compile_time_an_instruction = 1e-4;
static const double cpu_time_a_step = 0.5e-9;
static const double software_compile_time_an_instruction = 2e-4;
static const double transfer_time_a_byte = 1e-9;
static const double long_compile_time = 2;

// In the background, a compilation costs only a core, and a wait if the program then exits.
static const double share_before_background = 0.125;

double long_compile_seconds(const Survey *survey, const GpuDriver *driver)
{
    double seconds = survey->size * compile_time_an_instruction;
    if (driver->identity.is_software) {
        seconds = (survey->size + (double)survey->access_count * ACCESS_SIZE_IN_SOFTWARE) *
                  software_compile_time_an_instruction;
    }
    return seconds >= long_compile_time ? seconds : 0;
}

static double seconds_on_cpu(const Survey *survey, const Launch *launch)
{
    WorkInputs inputs = {launch->argument_block, launch->global_offset, launch->global_size,
                         launch->local_size};
    Work work = estimate_work(&survey->work, &inputs);
    double seconds = work.steps * cpu_time_a_step * (work.is_bounded ? 1 : MARGIN_FOR_OPEN_LOOPS);
    for (unsigned d = 0; d < 3; d++) {
        seconds *= (double)launch->global_size[d];
    }
    for (size_t i = 0; i < launch->kernel->kernel->arguments.count; i++) {
        seconds += (double)launch->memory[i].size * transfer_time_a_byte;
    }
    return seconds;
}

// Groups that wait for each other may count on a GPU to run them all at once.
Interim choose_interim(const Survey *survey, const GpuDriver *driver, bool compiles_in_background,
                       const Launch *launch)
{
    if (!launch->cpu_may_stand_in || survey->work.may_wait) {
        return INTERIM_NONE;
    }
    double compile_time = long_compile_seconds(survey, driver);
    double time = seconds_on_cpu(survey, launch);
    // A software renderer does most of its compiling at the first dispatch.
    if (!compiles_in_background || driver->identity.is_software) {
        return launch->seconds_on_cpu + time < compile_time ? INTERIM_CPU_INSTEAD : INTERIM_NONE;
    }
    if (launch->seconds_on_cpu + time < compile_time * share_before_background) {
        return INTERIM_CPU_INSTEAD;
    }
    return time < compile_time ? INTERIM_CPU_MEANWHILE : INTERIM_NONE;
}
