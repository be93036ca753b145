#include "compiler/front/spirv/capabilities.h"

#include <string.h>

// A capability, or an extension that has none.
typedef struct Capability {
    uint32_t number;
    const char *name;
    const char *needs;     // an extension or a feature of the device; NULL if every device has it
    const char *extension; // of SPIR-V, that it comes with; NULL for the core
} Capability;

#define ARITHMETIC "cl_khr_subgroup_non_uniform_arithmetic"
#define WIDE_ATOMICS "cl_khr_int64_base_atomics"

static const Capability capabilities[] = {
    {4, "Addresses", NULL, NULL},
    {5, "Linkage", NULL, NULL},
    {CAPABILITY_KERNEL, "Kernel", NULL, NULL},
    {7, "Vector16", NULL, NULL},
    {8, "Float16Buffer", NULL, NULL},
    {9, "Float16", "cl_khr_fp16", NULL},
    {CAPABILITY_FLOAT64, "Float64", "cl_khr_fp64", NULL},
    {11, "Int64", NULL, NULL},
    {CAPABILITY_INT64_ATOMICS, "Int64Atomics", WIDE_ATOMICS, NULL},
    {CAPABILITY_IMAGE_BASIC, "ImageBasic", FEATURE_IMAGES, NULL},
    {CAPABILITY_IMAGE_READ_WRITE, "ImageReadWrite", FEATURE_READ_WRITE_IMAGES, NULL},
    {CAPABILITY_PIPES, "Pipes", FEATURE_PIPES, NULL},
    {CAPABILITY_GROUPS, "Groups", FEATURE_SUB_GROUPS, NULL},
    {CAPABILITY_DEVICE_ENQUEUE, "DeviceEnqueue", FEATURE_DEVICE_ENQUEUE, NULL},
    {20, "LiteralSampler", FEATURE_IMAGES, NULL},
    {22, "Int16", NULL, NULL},
    {CAPABILITY_GENERIC_POINTER, "GenericPointer", FEATURE_GENERIC_SPACE, NULL},
    {39, "Int8", NULL, NULL},
    {43, "Sampled1D", FEATURE_IMAGES, NULL},
    {44, "Image1D", FEATURE_IMAGES, NULL},
    {46, "SampledBuffer", FEATURE_IMAGES, NULL},
    {47, "ImageBuffer", FEATURE_IMAGES, NULL},
    {58, "SubgroupDispatch", FEATURE_SUB_GROUPS, NULL},
    {61, "GroupNonUniform", FEATURE_SUB_GROUPS, NULL},
    {CAPABILITY_VOTE, "GroupNonUniformVote", "cl_khr_subgroup_non_uniform_vote", NULL},
    {CAPABILITY_NON_UNIFORM_ARITHMETIC, "GroupNonUniformArithmetic", ARITHMETIC, NULL},
    {CAPABILITY_BALLOT, "GroupNonUniformBallot", "cl_khr_subgroup_ballot", NULL},
    {65, "GroupNonUniformShuffle", "cl_khr_subgroup_shuffle", NULL},
    {66, "GroupNonUniformShuffleRelative", "cl_khr_subgroup_shuffle_relative", NULL},
    {67, "GroupNonUniformClustered", "cl_khr_subgroup_clustered_reduce", NULL},
    {71, "UniformDecoration", NULL, NULL},
    {4466, "SignedZeroInfNanPreserve", "cl_khr_fp64", "SPV_KHR_float_controls"},
    {4467, "RoundingModeRTE", "cl_khr_fp64", "SPV_KHR_float_controls"},
    {5568, "SubgroupShuffleINTEL", FEATURE_SUB_GROUPS, "SPV_INTEL_subgroups"},
    {5569, "SubgroupBufferBlockIOINTEL", FEATURE_SUB_GROUPS, "SPV_INTEL_subgroups"},
    {CAPABILITY_IMAGE_BLOCKS, "SubgroupImageBlockIOINTEL", "cl_intel_subgroups",
     "SPV_INTEL_subgroups"},
    {5612, "AtomicFloat32MinMaxEXT", NULL, "SPV_EXT_shader_atomic_float_min_max"},
    {5613, "AtomicFloat64MinMaxEXT", WIDE_ATOMICS, "SPV_EXT_shader_atomic_float_min_max"},
    {5629, "ExpectAssumeKHR", NULL, "SPV_KHR_expect_assume"},
    {5837, "FPFastMathModeINTEL", NULL, "SPV_INTEL_fp_fast_math_mode"},
    {5844, "ArbitraryPrecisionIntegersINTEL", NULL, "SPV_INTEL_arbitrary_precision_integers"},
    {5886, "UnstructuredLoopControlsINTEL", NULL, "SPV_INTEL_unstructured_loop_controls"},
    {5888, "FPGALoopControlsINTEL", NULL, "SPV_INTEL_fpga_loop_controls"},
    {5892, "KernelAttributesINTEL", NULL, "SPV_INTEL_kernel_attributes"},
    {5897, "FPGAKernelAttributesINTEL", NULL, "SPV_INTEL_kernel_attributes"},
    {5910, "MemoryAccessAliasingINTEL", NULL, "SPV_INTEL_memory_access_aliasing"},
    {5920, "FPGABufferLocationINTEL", NULL, "SPV_INTEL_fpga_buffer_location"},
    {6016, "DotProductInputAll", NULL, "SPV_KHR_integer_dot_product"},
    {6017, "DotProductInput4x8Bit", NULL, "SPV_KHR_integer_dot_product"},
    {6018, "DotProductInput4x8BitPacked", NULL, "SPV_KHR_integer_dot_product"},
    {6019, "DotProduct", NULL, "SPV_KHR_integer_dot_product"},
    {6025, "BitInstructions", NULL, "SPV_KHR_bit_instructions"},
    {6026, "GroupNonUniformRotateKHR", "cl_khr_subgroup_rotate", "SPV_KHR_subgroup_rotate"},
    {6033, "AtomicFloat32AddEXT", NULL, "SPV_EXT_shader_atomic_float_add"},
    {6034, "AtomicFloat64AddEXT", WIDE_ATOMICS, "SPV_EXT_shader_atomic_float_add"},
    {6089, "LongCompositesINTEL", NULL, "SPV_INTEL_long_composites"},
    {6089, "LongConstantCompositeINTEL", NULL, "SPV_INTEL_long_constant_composite"},
    {6094, "OptNoneINTEL", NULL, "SPV_INTEL_optnone"},
    {6094, "OptNoneEXT", NULL, "SPV_EXT_optnone"},
    {6144, "ArithmeticFenceEXT", NULL, "SPV_INTEL_arithmetic_fence"},
    {6144, "ArithmeticFenceEXT", NULL, "SPV_EXT_arithmetic_fence"},
    {CAPABILITY_UNIFORM_ARITHMETIC, "GroupUniformArithmeticKHR", ARITHMETIC,
     "SPV_KHR_uniform_group_instructions"},
    {6441, "CacheControlsINTEL", NULL, "SPV_INTEL_cache_controls"},
    {0, NULL, NULL, "SPV_KHR_linkonce_odr"},
    {0, NULL, NULL, "SPV_KHR_no_integer_wrap_decoration"},
    {0, NULL, NULL, "SPV_KHR_non_semantic_info"},
    {0, NULL, NULL, "SPV_EXT_relaxed_printf_string_address_space"},
    {0, NULL, NULL, "SPV_GOOGLE_decorate_string"},
    {0, NULL, NULL, "SPV_GOOGLE_hlsl_functionality1"},
};

_Static_assert(COUNT_OF(capabilities) <= SPIRV_LIST_LIMIT, "every list fits");

// No device has these. They are here so that an error can name them.
static const struct {
    uint32_t number;
    const char *name;
} refused_capabilities[] = {
    {0, "Matrix"},
    {1, "Shader"},
    {15, "ImageMipmap"},
    {59, "NamedBarrier"},
    {60, "PipeStorage"},
    {68, "GroupNonUniformQuad"},
    {4464, "DenormPreserve"},
    {4465, "DenormFlushToZero"},
    {4468, "RoundingModeRTZ"},
    {5603, "FunctionPointersINTEL"},
    {5617, "VectorComputeINTEL"},
    {5619, "VectorAnyINTEL"},
    {5817, "VariableLengthArrayINTEL"},
    {6022, "CooperativeMatrixKHR"},
    {6095, "AtomicFloat16AddEXT"},
};

static bool is_on_device(const CompileTarget *target, const Capability *capability)
{
    return !capability->needs || compile_target_has(target, capability->needs);
}

size_t spirv_list_capabilities(const CompileTarget *target, uint32_t *numbers)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        bool is_repeat = count > 0 && numbers[count - 1] == capabilities[i].number;
        if (capabilities[i].name && !is_repeat && is_on_device(target, &capabilities[i])) {
            numbers[count++] = capabilities[i].number;
        }
    }
    return count;
}

size_t spirv_list_extensions(const CompileTarget *target, const char **names)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        const char *name = capabilities[i].extension;
        bool is_repeat = name && count > 0 && strcmp(names[count - 1], name) == 0;
        if (name && !is_repeat && is_on_device(target, &capabilities[i])) {
            names[count++] = name;
        }
    }
    return count;
}

size_t spirv_list_instruction_sets(const char **names)
{
    names[0] = "OpenCL.std";
    names[1] = "OpenCL.DebugInfo.100";
    return 2;
}

const char *spirv_lacks_capability(Arena *arena, const CompileTarget *target, uint32_t number)
{
    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        const Capability *capability = &capabilities[i];
        if (capability->name && capability->number == number) {
            return is_on_device(target, capability)
                       ? NULL
                       : text_format(arena, "the capability %s (%s), which this device lacks",
                                     capability->name, capability->needs);
        }
    }
    const char *name = text_format(arena, "%u", number);
    for (size_t i = 0; i < COUNT_OF(refused_capabilities); i++) {
        name = refused_capabilities[i].number == number ? refused_capabilities[i].name : name;
    }
    return text_format(arena, "the capability %s, which AnyCL does not support", name);
}

bool spirv_has_extension(const CompileTarget *target, const char *name)
{
    const char *names[SPIRV_LIST_LIMIT];
    size_t count = spirv_list_extensions(target, names);
    while (count > 0 && strcmp(names[count - 1], name) != 0) {
        count--;
    }
    return count > 0;
}
