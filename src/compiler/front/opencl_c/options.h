// The option strings of clBuildProgram, clCompileProgram and clLinkProgram.
#pragma once

#include "support/array.h"
#include "support/text.h"

typedef enum BuildStage {
    STAGE_BUILD,
    STAGE_COMPILE,
    STAGE_LINK,
} BuildStage;

typedef struct MacroOption {
    const char *text; // NAME, NAME=BODY or NAME(PARAMETERS)=BODY
    bool is_undefine;
} MacroOption;

// An option that only a device with the extension has.
typedef struct VendorOption {
    const char *word;
    const char *extension;
    bool is_unemulated;
} VendorOption;

typedef struct BuildOptions {
    ARRAY(MacroOption) macros;
    ARRAY(const char *) include_folders;
    ARRAY(VendorOption) vendor_options; // see compile_target_takes
    unsigned register_limit;            // of a work-item; 0 for none
    bool non_uniform_work_group_size;   // in any version of the language
    unsigned language_version;          // 100, 110, 120 (the default), 200, 300 or 310
    bool single_precision_constant;
    bool denorms_are_zero;
    bool correctly_rounded_divide_sqrt;
    bool opt_disable;
    bool mad_enable;
    bool no_signed_zeros;
    bool unsafe_math;
    bool finite_math_only;
    bool fast_relaxed_math;
    bool uniform_work_group_size;
    bool debug_info;
    bool no_warnings;
    bool warnings_are_errors;
    bool kernel_arg_info;
    bool create_library;
    bool enable_link_options;
} BuildOptions;

// `text` may be NULL. Returns false, with the cause in the log, if the stage has no such option.
bool build_options_parse(Arena *arena, const char *text, BuildStage stage, BuildOptions *options,
                         Text *log);
