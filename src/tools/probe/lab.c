#include "tools/probe/lab.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "support/log.h"

enum {
    SENTENCE_SIZE = 256,
    BUILD_LOG_SIZE = 4096,
    FEWEST_TIMINGS = 3,
    MOST_TIMINGS = 12,
};

static const double timing_seconds = 0.04; // after which the fewest timings will do

const char *const confidence_names[] = {"observed", "at least", "high", "medium", "low"};

double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

bool lab_has_time(const Lab *lab, double seconds)
{
    return seconds_now() + seconds < lab->deadline;
}

static void send_findings(Lab *lab, json_t *findings)
{
    json_dumpf(findings, lab->channel, JSON_COMPACT);
    fputc('\n', lab->channel);
    fflush(lab->channel);
    json_object_update_recursive(lab->report, findings);
    json_decref(findings);
}

bool lab_step(Lab *lab, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *step = json_vsprintf(format, arguments);
    va_end(arguments);
    bool is_safe = true;
    const json_t *failures = json_object_get(lab->report, "failures");
    for (size_t i = 0; i < json_array_size(failures); i++) {
        is_safe &= !json_equal(step, json_object_get(json_array_get(failures, i), "step"));
    }
    log_message(LOG_DEBUG, "probe: %.3f s left: %s", lab->deadline - seconds_now(),
                json_string_value(step));
    send_findings(lab, json_pack("{so}", "step", step));
    return is_safe && lab_has_time(lab, 0);
}

void lab_record(Lab *lab, const char *section, const char *key, json_t *value)
{
    send_findings(lab, json_pack("{s{so?}}", section, key, value));
}

static void send_measurement(Lab *lab, const char *key, json_t *value, const char *confidence,
                             json_t *how)
{
    send_findings(lab, json_pack("{s{so?} s{s{ss so}}}", "measured", key, value, "evidence", key,
                                 "confidence", confidence, "how", how));
}

void lab_measure(Lab *lab, const char *key, json_t *value, Confidence confidence, const char *how,
                 ...)
{
    va_list arguments;
    va_start(arguments, how);
    send_measurement(lab, key, value, confidence_names[confidence], json_vsprintf(how, arguments));
    va_end(arguments);
}

void lab_unknown(Lab *lab, const char *key, const char *why, ...)
{
    va_list arguments;
    va_start(arguments, why);
    send_measurement(lab, key, NULL, "unknown", json_vsprintf(why, arguments));
    va_end(arguments);
}

json_t *report_get(const json_t *report, const char *section, const char *key)
{
    json_t *value = json_object_get(json_object_get(report, section), key);
    return json_is_null(value) ? NULL : value;
}

double lab_claimed(const Lab *lab, const char *key)
{
    return json_number_value(report_get(lab->report, "claimed", key));
}

double lab_measured(const Lab *lab, const char *key)
{
    return json_number_value(report_get(lab->report, "measured", key));
}

double lab_query(const Lab *lab, const char *name)
{
    const json_t *value = report_get(lab->report, "queries", name);
    return json_is_true(value) ? 1 : json_number_value(value);
}

bool lab_has_extension(const Lab *lab, const char *name)
{
    const json_t *names = report_get(lab->report, "claimed", "extensions");
    for (size_t i = 0; i < json_array_size(names); i++) {
        if (strcmp(json_string_value(json_array_get(names, i)), name) == 0) {
            return true;
        }
    }
    return false;
}

json_t *json_rounded(double value)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.4g", value);
    return json_real(strtod(digits, NULL));
}

json_t *json_from_driver(const char *text)
{
    json_t *string = json_string(text);
    char *plain = string ? NULL : strdup(text ? text : "");
    for (char *c = plain; c && *c; c++) {
        *c = (*c & 0x80) ? '?' : *c;
    }
    string = plain ? json_string(plain) : string;
    free(plain);
    return string;
}

bool lab_open(Lab *lab)
{
    cl_platform_id platform = NULL;
    clGetDeviceInfo(lab->device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};
    cl_int status = CL_SUCCESS;
    lab->context = clCreateContext(properties, 1, &lab->device, NULL, NULL, &status);
    lab->queue = lab->context ? clCreateCommandQueue(lab->context, lab->device, 0, &status) : NULL;
    if (!lab->queue) {
        log_message(LOG_INFO, "probe: no context or no queue: error %d", status);
    }
    return lab->queue != NULL;
}

cl_program lab_build(Lab *lab, const char *source, const char *options, ...)
{
    char text[SENTENCE_SIZE];
    va_list arguments;
    va_start(arguments, options);
    vsnprintf(text, sizeof text, options, arguments);
    va_end(arguments);
    cl_program program = clCreateProgramWithSource(lab->context, 1, &source, NULL, NULL);
    if (!program || clBuildProgram(program, 1, &lab->device, text, NULL, NULL) == CL_SUCCESS) {
        return program;
    }
    char log[BUILD_LOG_SIZE] = "";
    clGetProgramBuildInfo(program, lab->device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
    log_message(LOG_INFO, "probe: the build with '%s' failed: %s", text, log);
    return NULL;
}

cl_kernel lab_kernel(cl_program program, const char *name)
{
    return program ? clCreateKernel(program, name, NULL) : NULL;
}

cl_mem lab_buffer(Lab *lab, size_t size, const void *contents)
{
    cl_mem_flags flags = CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0);
    return clCreateBuffer(lab->context, flags, size, (void *)contents, NULL);
}

bool lab_read(Lab *lab, cl_mem buffer, size_t size, void *to)
{
    return clEnqueueReadBuffer(lab->queue, buffer, CL_TRUE, 0, size, to, 0, NULL, NULL) ==
           CL_SUCCESS;
}

bool set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer)
{
    return kernel && buffer && clSetKernelArg(kernel, index, sizeof buffer, &buffer) == CL_SUCCESS;
}

bool set_uint(cl_kernel kernel, cl_uint index, cl_uint value)
{
    return kernel && clSetKernelArg(kernel, index, sizeof value, &value) == CL_SUCCESS;
}

// A driver may own up to a failure at any of three points.
static bool run(Lab *lab, cl_kernel kernel, cl_uint dimensions, const size_t *global,
                const size_t *local)
{
    cl_event event = NULL;
    cl_int status = clEnqueueNDRangeKernel(lab->queue, kernel, dimensions, NULL, global, local, 0,
                                           NULL, &event);
    if (status == CL_SUCCESS) {
        cl_int outcome = CL_COMPLETE;
        status = clFinish(lab->queue);
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome, &outcome, NULL);
        clReleaseEvent(event);
        status = outcome < 0 ? outcome : status;
    }
    if (status != CL_SUCCESS) {
        log_message(LOG_INFO, "probe: a launch failed with error %d", status);
    }
    return status == CL_SUCCESS;
}

bool lab_run(Lab *lab, cl_kernel kernel, Range range)
{
    return kernel && run(lab, kernel, 1, &range.items, range.group_size ? &range.group_size : NULL);
}

bool lab_run_2d(Lab *lab, cl_kernel kernel, const size_t global[2], const size_t local[2])
{
    return kernel && run(lab, kernel, 2, global, local);
}

static double round_trip(const Lab *lab)
{
    return 1e-6 * lab_measured(lab, "round_trip_microseconds");
}

// The host's clock is used, since the profiling times of some drivers are wrong. The first run
// does not count: a driver may compile for it.
double lab_time(Lab *lab, cl_kernel kernel, Range range)
{
    if (!lab_has_time(lab, 0) || !lab_run(lab, kernel, range)) {
        return 0;
    }
    double best = 0;
    double total = 0;
    for (int i = 0; i < FEWEST_TIMINGS || (i < MOST_TIMINGS && total < timing_seconds); i++) {
        double start = seconds_now();
        if (!lab_run(lab, kernel, range)) {
            return 0;
        }
        double seconds = seconds_now() - start;
        best = i == 0 ? seconds : MIN(best, seconds);
        total += seconds;
    }
    return MAX(best - round_trip(lab), best / 2);
}

double lab_launch_length(const Lab *lab)
{
    return MIN(MAX(30 * round_trip(lab), 0.003), 0.02);
}

size_t lab_group_size(const Lab *lab, size_t limit)
{
    double largest = lab_measured(lab, "max_work_group_size");
    largest = largest > 0 ? largest : lab_claimed(lab, "max_work_group_size");
    return (size_t)1 << floor_log2(MAX(MIN((uint64_t)largest, limit), 1));
}
