// What the front end is asked to compile, and for which device.
#pragma once

#include "compiler/front/opencl_c/options.h"

// What an emulated device has and the compiler lacks. An error about a name that contains the
// word is put down to it.
typedef struct MissingFeature {
    const char *word; // NULL ends a list
    const char *description;
} MissingFeature;

// What a program may see of its device.
typedef struct CompileTarget {
    unsigned pointer_bits;
    const char *extensions; // names separated by spaces; each becomes a macro
    const char *features;   // __opencl_c_ names, likewise; macros from -cl-std=CL2.0 on
    bool has_images;
    bool has_fast_fma;
    bool is_embedded_profile;
    unsigned sub_group_size; // a power of two, unless a kernel asks for another; 0 without them

    // Of an emulated device, and otherwise zero.
    bool checks_indices;     // of arrays within larger objects; see ir/check.h
    unsigned opencl_version; // 120 for 1.2
    const char *macros;      // more names to define
    const MissingFeature *missing;
} CompileTarget;

// The features that several files ask about. check/features.c has the language's rules for
// each, and api/device.c the queries that follow from it.
#define FEATURE_GENERIC_SPACE "__opencl_c_generic_address_space"
#define FEATURE_GLOBAL_VARIABLES "__opencl_c_program_scope_global_variables"
#define FEATURE_ACQUIRE_RELEASE "__opencl_c_atomic_order_acq_rel"
#define FEATURE_SEQ_CST "__opencl_c_atomic_order_seq_cst"
#define FEATURE_DEVICE_SCOPE "__opencl_c_atomic_scope_device"
#define FEATURE_ALL_DEVICES_SCOPE "__opencl_c_atomic_scope_all_devices"
#define FEATURE_IMAGES "__opencl_c_images"
#define FEATURE_READ_WRITE_IMAGES "__opencl_c_read_write_images"
#define FEATURE_3D_IMAGE_WRITES "__opencl_c_3d_image_writes"
#define FEATURE_SUB_GROUPS "__opencl_c_subgroups"
#define FEATURE_DEVICE_ENQUEUE "__opencl_c_device_enqueue"
#define FEATURE_PIPES "__opencl_c_pipes"
#define EXTENSIONS_OF_SPIRV                                                                        \
    "cl_khr_il_program cl_khr_spirv_queries cl_khr_spirv_linkonce_odr cl_khr_expect_assume "       \
    "cl_khr_spirv_no_integer_wrap_decoration"
#define FEATURES_OF_DOT_PRODUCTS                                                                   \
    "__opencl_c_integer_dot_product_input_4x8bit "                                                 \
    "__opencl_c_integer_dot_product_input_4x8bit_packed"

// Whether it lists the extension or the feature, or all of several that spaces separate.
bool compile_target_has(const CompileTarget *target, const char *name);
bool compile_target_has_all(const CompileTarget *target, const char *names);

// The device's version of OpenCL, such as 310 for 3.1.
unsigned compile_target_version(const CompileTarget *target);

// False, with the cause in the log, if an option is that of another vendor's device.
bool compile_target_takes(const CompileTarget *target, const BuildOptions *options, Text *log);

typedef struct SourceText {
    const char *name;
    const char *text; // need not end in NUL
    size_t length;
} SourceText;

typedef struct CompileRequest {
    SourceText source;
    const SourceText *headers; // found by name, ahead of any file
    size_t header_count;
    const BuildOptions *options;
    const CompileTarget *target;
    bool is_whole_program; // nothing will be linked to it, so only what kernels reach is kept
} CompileRequest;
