#include "emulator/profile/amd_clinfo.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "support/text.h"

typedef struct Translation {
    const char *amd;
    const char *raw;
} Translation;

static const Translation query_labels[] = {
    {"Platform Profile", "CL_PLATFORM_PROFILE"},
    {"Platform Version", "CL_PLATFORM_VERSION"},
    {"Platform Name", "CL_PLATFORM_NAME"},
    {"Platform Vendor", "CL_PLATFORM_VENDOR"},
    {"Platform Extensions", "CL_PLATFORM_EXTENSIONS"},
    {"Device Type", "CL_DEVICE_TYPE"},
    {"Vendor ID", "CL_DEVICE_VENDOR_ID"},
    {"Device ID", "CL_DEVICE_VENDOR_ID"},
    {"Max compute units", "CL_DEVICE_MAX_COMPUTE_UNITS"},
    {"Max work items dimensions", "CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS"},
    {"Max work items[0]", "CL_DEVICE_MAX_WORK_ITEM_SIZES"},
    {"Max work group size", "CL_DEVICE_MAX_WORK_GROUP_SIZE"},
    {"Preferred vector width char", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR"},
    {"Preferred vector width short", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT"},
    {"Preferred vector width int", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT"},
    {"Preferred vector width long", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG"},
    {"Preferred vector width float", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT"},
    {"Preferred vector width double", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE"},
    {"Native vector width char", "CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR"},
    {"Native vector width short", "CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT"},
    {"Native vector width int", "CL_DEVICE_NATIVE_VECTOR_WIDTH_INT"},
    {"Native vector width long", "CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG"},
    {"Native vector width float", "CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT"},
    {"Native vector width double", "CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE"},
    {"Max clock frequency", "CL_DEVICE_MAX_CLOCK_FREQUENCY"},
    {"Address bits", "CL_DEVICE_ADDRESS_BITS"},
    {"Max memory allocation", "CL_DEVICE_MAX_MEM_ALLOC_SIZE"},
    {"Image support", "CL_DEVICE_IMAGE_SUPPORT"},
    {"Max number of images read arguments", "CL_DEVICE_MAX_READ_IMAGE_ARGS"},
    {"Max number of images write arguments", "CL_DEVICE_MAX_WRITE_IMAGE_ARGS"},
    {"Max image 2D width", "CL_DEVICE_IMAGE2D_MAX_WIDTH"},
    {"Max image 2D height", "CL_DEVICE_IMAGE2D_MAX_HEIGHT"},
    {"Max image 3D width", "CL_DEVICE_IMAGE3D_MAX_WIDTH"},
    {"Max image 3D height", "CL_DEVICE_IMAGE3D_MAX_HEIGHT"},
    {"Max image 3D depth", "CL_DEVICE_IMAGE3D_MAX_DEPTH"},
    {"Max samplers within kernel", "CL_DEVICE_MAX_SAMPLERS"},
    {"Max size of kernel argument", "CL_DEVICE_MAX_PARAMETER_SIZE"},
    {"Alignment (bits) of base address", "CL_DEVICE_MEM_BASE_ADDR_ALIGN"},
    {"Minimum alignment (bytes) for any datatype", "CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE"},
    {"Single precision floating point capability", "CL_DEVICE_SINGLE_FP_CONFIG"},
    {"Cache type", "CL_DEVICE_GLOBAL_MEM_CACHE_TYPE"},
    {"Cache line size", "CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE"},
    {"Cache size", "CL_DEVICE_GLOBAL_MEM_CACHE_SIZE"},
    {"Global memory size", "CL_DEVICE_GLOBAL_MEM_SIZE"},
    {"Constant buffer size", "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"},
    {"Max number of constant args", "CL_DEVICE_MAX_CONSTANT_ARGS"},
    {"Local memory type", "CL_DEVICE_LOCAL_MEM_TYPE"},
    {"Local memory size", "CL_DEVICE_LOCAL_MEM_SIZE"},
    {"Max pipe arguments", "CL_DEVICE_MAX_PIPE_ARGS"},
    {"Max pipe active reservations", "CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS"},
    {"Max pipe packet size", "CL_DEVICE_PIPE_MAX_PACKET_SIZE"},
    {"Max global variable size", "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE"},
    {"Max global variable preferred total size", "CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE"},
    {"Max read/write image args", "CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS"},
    {"Max on device events", "CL_DEVICE_MAX_ON_DEVICE_EVENTS"},
    {"Queue on device max size", "CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE"},
    {"Max on device queues", "CL_DEVICE_MAX_ON_DEVICE_QUEUES"},
    {"Queue on device preferred size", "CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE"},
    {"SVM capabilities", "CL_DEVICE_SVM_CAPABILITIES"},
    {"Preferred platform atomic alignment", "CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT"},
    {"Preferred global atomic alignment", "CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT"},
    {"Preferred local atomic alignment", "CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT"},
    {"Kernel Preferred work group size multiple", "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"},
    {"Error correction support", "CL_DEVICE_ERROR_CORRECTION_SUPPORT"},
    {"Unified memory for Host and Device", "CL_DEVICE_HOST_UNIFIED_MEMORY"},
    {"Profiling timer resolution", "CL_DEVICE_PROFILING_TIMER_RESOLUTION"},
    {"Device endianess", "CL_DEVICE_ENDIAN_LITTLE"},
    {"Available", "CL_DEVICE_AVAILABLE"},
    {"Compiler available", "CL_DEVICE_COMPILER_AVAILABLE"},
    {"Execution capabilities", "CL_DEVICE_EXECUTION_CAPABILITIES"},
    {"Queue properties", "CL_DEVICE_QUEUE_PROPERTIES"},
    {"Queue on Host properties", "CL_DEVICE_QUEUE_PROPERTIES"},
    {"Queue on Device properties", "CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES"},
    {"Name", "CL_DEVICE_NAME"},
    {"Vendor", "CL_DEVICE_VENDOR"},
    {"Device OpenCL C version", "CL_DEVICE_OPENCL_C_VERSION"},
    {"Driver version", "CL_DRIVER_VERSION"},
    {"Profile", "CL_DEVICE_PROFILE"},
    {"Version", "CL_DEVICE_VERSION"},
    {"Extensions", "CL_DEVICE_EXTENSIONS"},
    {0},
};

// Each stands below its query, with Yes or No.
static const Translation flag_labels[] = {
    {"Denorms", "CL_FP_DENORM"},
    {"Quiet NaNs", "CL_FP_INF_NAN"},
    {"Round to nearest even", "CL_FP_ROUND_TO_NEAREST"},
    {"Round to zero", "CL_FP_ROUND_TO_ZERO"},
    {"Round to +ve and infinity", "CL_FP_ROUND_TO_INF"},
    {"IEEE754-2008 fused multiply-add", "CL_FP_FMA"},
    {"Coarse grain buffer", "CL_DEVICE_SVM_COARSE_GRAIN_BUFFER"},
    {"Fine grain buffer", "CL_DEVICE_SVM_FINE_GRAIN_BUFFER"},
    {"Fine grain system", "CL_DEVICE_SVM_FINE_GRAIN_SYSTEM"},
    {"Atomics", "CL_DEVICE_SVM_ATOMICS"},
    {"Execute OpenCL kernels", "CL_EXEC_KERNEL"},
    {"Execute native function", "CL_EXEC_NATIVE_KERNEL"},
    {"Out-of-Order", "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE"},
    {"Profiling", "CL_QUEUE_PROFILING_ENABLE"},
    {0},
};

static const Translation value_words[] = {
    {"Scratchpad", "CL_LOCAL"},
    {"Read only", "CL_READ_ONLY_CACHE"},
    {"Little", "CL_TRUE"},
    {"Big", "CL_FALSE"},
    {0},
};

static const char *translate(const Translation *table, const char *amd)
{
    while (table->amd && strcasecmp(table->amd, amd) != 0) {
        table++;
    }
    return table->raw;
}

static char *trim(char *text)
{
    text += strspn(text, " \t>");
    for (size_t end = strlen(text); end > 0 && isblank((unsigned char)text[end - 1]); end--) {
        text[end - 1] = '\0';
    }
    return text;
}

static const char *raw_value(Arena *arena, const char *label, const char *value)
{
    if (strcmp(label, "Vendor ID") == 0) {
        return text_format(arena, "0x%s", value); // as in 1002h
    }
    return translate(value_words, value) ? translate(value_words, value) : value;
}

static bool is(const Line *line, const char *query)
{
    return strcmp(line->label, query) == 0;
}

typedef struct Translator {
    Arena *arena;
    Line *first;
    Line *end;
    Line *awaited_name;
} Translator;

// AMD gives the name of a platform or a device among its other lines, and the raw form before
// them. So the first line of each gets a place for the name in front of it.
static void add_query(Translator *translator, Line line)
{
    if (is(&line, "CL_PLATFORM_PROFILE") || is(&line, "CL_DEVICE_TYPE")) {
        const char *name = is(&line, "CL_DEVICE_TYPE") ? "CL_DEVICE_NAME" : "CL_PLATFORM_NAME";
        translator->awaited_name = translator->end++;
        *translator->awaited_name = (Line){name, "<missing>", 0, line.number};
    }
    if (translator->awaited_name && is(translator->awaited_name, line.label)) {
        *translator->awaited_name = line;
        translator->awaited_name = NULL;
    } else {
        *translator->end++ = line;
    }
}

static void add_line(Translator *translator, char *text, unsigned number)
{
    const char *label = trim(strsep(&text, ":"));
    const char *value = raw_value(translator->arena, label, text ? trim(text) : "");
    bool is_later_size =
        strcmp(label, "Max work items[1]") == 0 || strcmp(label, "Max work items[2]") == 0;
    if (translate(query_labels, label)) {
        add_query(translator, (Line){translate(query_labels, label), value, 0, number});
    } else if (translate(flag_labels, label)) {
        *translator->end++ = (Line){translate(flag_labels, label), value, 1, number};
    } else if (is_later_size && translator->end > translator->first) {
        Line *sizes = translator->end - 1;
        sizes->value = text_format(translator->arena, "%.60s %.20s", sizes->value, value);
    }
}

bool is_amd_clinfo(const char *text)
{
    return strstr(text, "Device Type:") && strstr(text, "CL_DEVICE_TYPE_");
}

Lines amd_clinfo_lines(Arena *arena, char *text)
{
    size_t breaks = 0;
    for (const char *c = text; *c; c++) {
        breaks += *c == '\n';
    }
    Line *lines = ARENA_ARRAY(arena, Line, 2 * (breaks + 1)); // each may also await a name
    Translator translator = {arena, lines, lines, NULL};
    for (unsigned number = 1; text; number++) {
        add_line(&translator, strsep(&text, "\n"), number);
    }
    return (Lines){lines, translator.end};
}
