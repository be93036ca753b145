#include "devices/cpu/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "support/resources.h"

#if defined(__x86_64__) || defined(__i386__)
#define ARCHITECTURE "x86"
#elif defined(__aarch64__) || defined(__arm__)
#define ARCHITECTURE "Arm"
#else
#define ARCHITECTURE "processor"
#endif

enum {
    USUAL_CACHE_LINE_SIZE = 64,
    USUAL_CACHE_SIZE = 1 << 20,
    UNKNOWN_VENDOR_ID = 0xffff,
    MXCSR_FLUSH_OPERANDS = 1 << 6,
    MXCSR_FLUSH_RESULTS = 1 << 15,
    FPCR_FLUSH = 1 << 24, // and the same in 32-bit Arm's FPSCR
};

// The text after the colon, if the line has this key.
static const char *field(const char *line, const char *key)
{
    const char *colon = strchr(line, ':');
    if (!colon || strncmp(line, key, strlen(key)) != 0) {
        return NULL;
    }
    return colon + 1 + strspn(colon + 1, " ");
}

static void read_processor_line(DeviceInfo *info, const char *line)
{
    const char *model = field(line, "model name");
    const char *vendor = field(line, "vendor_id");
    const char *clock = field(line, "cpu MHz");
    const char *cache = field(line, "cache size");
    if (model) {
        snprintf(info->name, sizeof info->name, "cpu: %.*s", (int)strcspn(model, "\n"), model);
    } else if (vendor) {
        snprintf(info->vendor, sizeof info->vendor, "%.*s", (int)strcspn(vendor, "\n"), vendor);
    } else if (clock) {
        info->clock_mhz = (cl_uint)strtoul(clock, NULL, 10);
    } else if (cache) {
        info->cache_size = (cl_ulong)strtoul(cache, NULL, 10) << 10;
    }
}

// Only the first processor's paragraph is read.
static void read_processor(DeviceInfo *info)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file) {
        return;
    }
    char line[256];
    while (fgets(line, sizeof line, file) && line[0] != '\n') {
        read_processor_line(info, line);
    }
    fclose(file);
}

// Of the fastest core, where cores differ. /proc/cpuinfo has only the present rate, and none on
// Arm.
static cl_uint highest_clock_mhz(void)
{
    unsigned long highest = 0;
    long count = sysconf(_SC_NPROCESSORS_CONF);
    for (long core = 0; core < count; core++) {
        char text[96];
        snprintf(text, sizeof text, "/sys/devices/system/cpu/cpufreq/policy%ld/cpuinfo_max_freq",
                 core);
        FILE *file = fopen(text, "re");
        if (file) {
            unsigned long kilohertz = fgets(text, sizeof text, file) ? strtoul(text, NULL, 10) : 0;
            highest = MAX(highest, kilohertz);
            fclose(file);
        }
    }
    return (cl_uint)(highest / 1000);
}

static cl_uint pci_vendor_id(const char *vendor)
{
    static const struct {
        const char *name;
        cl_uint id;
    } vendors[] = {
        {"GenuineIntel", 0x8086}, {"AuthenticAMD", 0x1022}, {"HygonGenuine", 0x1d94},
        {"CentaurHauls", 0x1106}, {"Arm", 0x13b5},
    };
    for (size_t i = 0; i < COUNT_OF(vendors); i++) {
        if (strcmp(vendor, vendors[i].name) == 0) {
            return vendors[i].id;
        }
    }
    return UNKNOWN_VENDOR_ID;
}

static cl_uint vector_bytes(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        return __builtin_cpu_supports("avx512f") ? 64 : 32;
    }
#endif
    return 16;
}

void machine_describe(DeviceInfo *info)
{
    snprintf(info->name, sizeof info->name, "cpu: %s", ARCHITECTURE);
    snprintf(info->vendor, sizeof info->vendor, "%s", ARCHITECTURE);
    info->cache_size = USUAL_CACHE_SIZE;
    info->cache_line_size = USUAL_CACHE_LINE_SIZE;
    info->native_vector_bytes = vector_bytes();
    read_processor(info);
    info->vendor_id = pci_vendor_id(info->vendor);
    cl_uint highest = highest_clock_mhz();
    info->clock_mhz = highest > 0 ? highest : info->clock_mhz;

    uint64_t memory = usable_memory_size();
    info->global_memory_size = MIN(memory, SIZE_MAX / 2 + 1);
}

uint64_t machine_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t machine_flush_denormals(void)
{
    uint64_t mode = 0;
#if defined(__SSE2__)
    mode = __builtin_ia32_stmxcsr();
    machine_restore_float_mode(mode | MXCSR_FLUSH_RESULTS | MXCSR_FLUSH_OPERANDS);
#elif defined(__aarch64__)
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    machine_restore_float_mode(mode | FPCR_FLUSH);
#elif defined(__arm__) && defined(__ARM_FP)
    uint32_t status = 0;
    __asm__ volatile("vmrs %0, fpscr" : "=r"(status));
    mode = status;
    machine_restore_float_mode(mode | FPCR_FLUSH);
#endif
    return mode;
}

void machine_restore_float_mode(uint64_t mode)
{
#if defined(__SSE2__)
    __builtin_ia32_ldmxcsr((unsigned)mode);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
#elif defined(__arm__) && defined(__ARM_FP)
    __asm__ volatile("vmsr fpscr, %0" : : "r"((uint32_t)mode));
#else
    (void)mode;
#endif
}
