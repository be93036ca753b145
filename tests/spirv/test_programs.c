// Programs made from SPIR-V, as the API shows them.
#include <string.h>

#include "api/il.h"
#include "module.h"

// A kernel `k` that replaces its item's word %x with %y.
#define KERNEL(body)                                                                               \
    "OpEntryPoint Kernel %k \"k\" %global_ids\n"                                                   \
    "%k = OpFunction %void None %takes_uints\n"                                                    \
    "%buffer = OpFunctionParameter %global_uint\n"                                                 \
    "%entry = OpLabel\n"                                                                           \
    "%element = OpFunctionCall %global_uint %own_element %buffer\n"                                \
    "%x = OpLoad %uint %element\n" body "\n"                                                       \
    "OpStore %element %y\n"                                                                        \
    "OpReturn\n"                                                                                   \
    "OpFunctionEnd\n"

static uint32_t build_and_apply(const Fixture *fixture, cl_program program, uint32_t word)
{
    assert_ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    run_on_words(fixture, program, &word, 1);
    return word;
}

static void constants_are_specialized_at_each_build(void **state)
{
    const Fixture *fixture = *state;
    Text module =
        assemble_text("OpDecorate %factor SpecId 7\n"
                      "OpDecorate %is_on SpecId 8\n"
                      "%factor = OpSpecConstant %uint 2\n"
                      "%is_on = OpSpecConstantTrue %bool\n"
                      "%square = OpSpecConstantOp %uint IMul %factor %factor\n"
                      "%chosen = OpSpecConstantOp %uint Select %is_on %square %c1\n" KERNEL(
                          "%y = OpIMul %uint %x %chosen"));
    cl_program program = program_from_module(fixture, module);
    assert_int_equal(build_and_apply(fixture, program, 10), 40);
    assert_ok(clSetProgramSpecializationConstant(program, 7, sizeof(cl_uint), &(cl_uint){5}));
    assert_int_equal(build_and_apply(fixture, program, 10), 250);
    assert_ok(clSetProgramSpecializationConstant(program, 8, 1, &(cl_uchar){0}));
    assert_int_equal(build_and_apply(fixture, program, 10), 10);

    assert_int_equal(clSetProgramSpecializationConstant(program, 9, 1, ""), CL_INVALID_SPEC_ID);
    assert_int_equal(clSetProgramSpecializationConstant(program, 7, 1, ""), CL_INVALID_VALUE);
    assert_int_equal(clSetProgramSpecializationConstant(program, 8, 1, NULL), CL_INVALID_VALUE);
    clReleaseProgram(program);
    program = make_program(fixture->context, "kernel void k() {}");
    assert_int_equal(clSetProgramSpecializationConstant(program, 7, 1, ""), CL_INVALID_PROGRAM);
    clReleaseProgram(program);
}

static void either_byte_order_is_read_and_given_back(void **state)
{
    const Fixture *fixture = *state;
    Text module = assemble_text(KERNEL("%y = OpIAdd %uint %x %c5"));
    uint32_t *words = (uint32_t *)module.data;
    for (size_t i = 0; i < module.length / sizeof *words; i++) {
        words[i] = __builtin_bswap32(words[i]);
    }
    cl_program program = program_from_module(fixture, module);
    assert_int_equal(build_and_apply(fixture, program, 1), 6);
    char *copy = arena_alloc(test_arena(), module.length);
    size_t size = 0;
    assert_ok(clGetProgramInfo(program, CL_PROGRAM_IL, module.length, copy, &size));
    assert_int_equal(size, module.length);
    assert_memory_equal(copy, module.data, size);
    clReleaseProgram(program);
}

static void what_is_no_module_is_refused_at_once(void **state)
{
    const Fixture *fixture = *state;
    cl_context context = fixture->context;
    Text module = assemble_text(KERNEL("%y = OpCopyObject %uint %x"));
    assert_refused(clCreateProgramWithIL(context, NULL, 20, &status), CL_INVALID_VALUE);
    assert_refused(clCreateProgramWithIL(context, "kernel void k() {}  ", 20, &status),
                   CL_INVALID_VALUE);
    assert_refused(clCreateProgramWithIL(context, module.data, module.length - 12, &status),
                   CL_INVALID_VALUE);
    ((uint32_t *)module.data)[1] = 0x00020000;
    assert_refused(clCreateProgramWithIL(context, module.data, module.length, &status),
                   CL_INVALID_VALUE);
}

static cl_program compiled(cl_program program)
{
    assert_ok(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    return program;
}

#define TWICE_WITH(linkage)                                                                        \
    "OpExtension \"SPV_KHR_linkonce_odr\"\n"                                                       \
    "OpDecorate %twice LinkageAttributes \"twice\" " linkage "\n"                                  \
    "%maps_uint = OpTypeFunction %uint %uint\n"                                                    \
    "%twice = OpFunction %uint None %maps_uint\n"                                                  \
    "%value = OpFunctionParameter %uint\n"                                                         \
    "%twice_entry = OpLabel\n"                                                                     \
    "%sum = OpIAdd %uint %value %value\n"                                                          \
    "OpReturnValue %sum\n"                                                                         \
    "OpFunctionEnd\n"

static void modules_link_with_each_other_and_with_source(void **state)
{
    const Fixture *fixture = *state;
    const char *caller = "typedef struct { char tag; uint value; } Box;\n"
                         "uint twice(uint x); uint2 open(Box box); extern constant uint bonus;\n"
                         "kernel void k(global uint *x) {\n"
                         "    Box box = {3, *x};\n"
                         "    uint2 parts = open(box);\n"
                         "    *x = twice(parts.x * parts.y) + box.value + bonus;\n"
                         "}";
    const char *callee =
        "typedef struct { char tag; uint value; } Box; constant uint bonus = 100;\n"
        "uint2 open(Box box) { box.value++; return (uint2)(box.tag, box.value); }";
    cl_program parts[] = {
        compiled(program_from_module(fixture, compile_with_clang(caller, "-O2"))),
        compiled(make_program(fixture->context, callee)),
        compiled(program_from_module(fixture, assemble_text(TWICE_WITH("LinkOnceODR")))),
        compiled(program_from_module(fixture, assemble_text(TWICE_WITH("LinkOnceODR")))),
        compiled(program_from_module(fixture, assemble_text(TWICE_WITH("Export")))),
    };
    cl_int status = CL_SUCCESS;
    cl_program linked =
        clLinkProgram(fixture->context, 0, NULL, NULL, 4, parts, NULL, NULL, &status);
    assert_ok(status);
    uint32_t word = 4;
    run_on_words(fixture, linked, &word, 1);
    assert_int_equal(word, 2 * 3 * 5 + 4 + 100);
    clReleaseProgram(linked);

    linked = clLinkProgram(fixture->context, 0, NULL, NULL, 5, parts, NULL, NULL, &status);
    assert_int_equal(status, CL_LINK_PROGRAM_FAILURE);
    assert_non_null(strstr(build_log(fixture, linked), "'twice' is defined more than once"));
    clReleaseProgram(linked);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        clReleaseProgram(parts[i]);
    }
}

static void errors_name_the_instruction(void **state)
{
    static const struct {
        const char *text;
        const char *instruction;
        const char *cause;
    } cases[] = {
        {KERNEL("%y = OpFAdd %uint %x %x"), " = OpFAdd at word ", "not an OpTypeFloat"},
        {KERNEL("%y = OpIAdd %ulong %x %x"), "OpIAdd", "its result type is 'ulong'"},
        {KERNEL("%y = OpIAdd %uint %x %nothing"), "OpIAdd", "is not defined"},
        {KERNEL("%y = OpIAdd %uint %x %y"), "OpIAdd", "defined on every way to here"},
        {KERNEL("%y = OpCompositeExtract %uint %x 2"), "OpCompositeExtract", "the index 2"},
        {KERNEL("%y = OpExtInst %uint %std cross %x %x"), "OpExtInst", "cross(a0, a1)"},
        {KERNEL("OpBranch %x\n%rest = OpLabel"), "OpBranch", "not a block"},
        {KERNEL("%y = OpDPdx %uint %x"), "opcode 207", "does not support"},
        {"OpCapability Shader", "OpCapability", "Shader"},
        {"OpExtension \"SPV_AMD_gcn_shader\"", "OpExtension", "SPV_AMD_gcn_shader"},
        {"%odd = OpTypeInt 129 0", "OpTypeInt", "129 bits"},
        {"%file = OpString \"blur.cl\"\n" KERNEL("OpLine %file 12 1\n%y = OpNot %uint %element"),
         "blur.cl:12: ", "OpNot"},
    };
    const Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cl_program program = program_from_module(fixture, assemble_text(cases[i].text));
        assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL),
                         CL_BUILD_PROGRAM_FAILURE);
        const char *log = build_log(fixture, program);
        if (!strstr(log, cases[i].instruction) || !strstr(log, cases[i].cause)) {
            fail_msg("case %zu: %s", i, log);
        }
        clReleaseProgram(program);
    }
}

static cl_int build_text(const Fixture *fixture, const Text *text, const char *expected_log)
{
    cl_program program = program_from_module(fixture, assemble_text(text_string(text)));
    cl_int status = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    assert_non_null(strstr(build_log(fixture, program), expected_log));
    clReleaseProgram(program);
    return status;
}

static void short_modules_cannot_ask_for_endless_work(void **state)
{
    enum {
        STEPS = 60
    };
    Text doubling = {.arena = test_arena()};
    text_append(&doubling, "%x0 = OpUConvert %ulong %c1\n");
    Text constants = {.arena = test_arena()};
    text_append(&constants, "%length = OpConstant %uint 100000000\n"
                            "%bytes = OpTypeArray %uchar %length\n"
                            "%byte = OpConstant %uchar 1\n"
                            "%x0 = OpConstantNull %bytes\n");
    for (int i = 0; i < STEPS; i++) {
        text_printf(&doubling, "%%x%d = OpIAdd %%ulong %%x%d %%x%d\n", i + 1, i, i);
        text_printf(&constants, "%%x%d = OpSpecConstantOp %%bytes CompositeInsert %%byte %%x%d 0\n",
                    i + 1, i);
    }
    assert_int_equal(build_text(*state, &constants, "MiB to read"), CL_BUILD_PROGRAM_FAILURE);

    // To see whether this format is known, each sum's operands are looked at.
    text_append(&doubling, "%format = OpConvertUToPtr %global_uint %x60\n"
                           "%y = OpExtInst %uint %std printf %format\n");
    const char *kernel = KERNEL("@");
    const char *body = strchr(kernel, '@');
    Text text = {.arena = test_arena()};
    text_printf(&text, "%.*s%s%s", (int)(body - kernel), kernel, text_string(&doubling), body + 1);
    assert_ok(build_text(*state, &text, ""));
}

static void images_pass_between_modules_and_source(void **state)
{
    const Fixture *fixture = *state;
    const char *spirv =
        "int read(image2d_t image, sampler_t edge, int x);\n"
        "int twice(image2d_t image, sampler_t edge) { return 2 * read(image, edge, 5); }";
    const char *source =
        "int twice(image2d_t image, sampler_t edge);\n"
        "int read(image2d_t image, sampler_t edge, int x) {\n"
        "    return read_imagei(image, edge, (int2)(x, 0)).x; }\n"
        "kernel void k(global int *x, image2d_t image) {\n"
        "    const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;\n"
        "    *x = twice(image, edge); }";
    cl_program parts[] = {
        compiled(program_from_module(fixture, compile_with_clang(spirv, "-O0"))),
        compiled(make_program(fixture->context, source)),
    };
    cl_int status = CL_SUCCESS;
    cl_program linked =
        clLinkProgram(fixture->context, 0, NULL, NULL, 2, parts, NULL, NULL, &status);
    assert_ok(status);
    int values[] = {3, 21};
    const cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_mem image =
        clCreateImage2D(fixture->context, CL_MEM_COPY_HOST_PTR, &format, 2, 1, 0, values, NULL);
    cl_mem result = clCreateBuffer(fixture->context, 0, sizeof *values, NULL, NULL);
    cl_kernel kernel = clCreateKernel(linked, "k", NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &result));
    assert_ok(clSetKernelArg(kernel, 1, sizeof(cl_mem), &image));
    assert_ok(clEnqueueTask(fixture->queue, kernel, 0, NULL, NULL));
    assert_ok(clEnqueueReadBuffer(fixture->queue, result, CL_TRUE, 0, sizeof *values, values, 0,
                                  NULL, NULL));
    assert_int_equal(values[0], 42);
    clReleaseKernel(kernel);
    clReleaseMemObject(result);
    clReleaseMemObject(image);
    clReleaseProgram(linked);
    clReleaseProgram(parts[0]);
    clReleaseProgram(parts[1]);
}

static void assert_argument(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name,
                            const char *expected)
{
    char text[64];
    assert_ok(clGetKernelArgInfo(kernel, index, name, sizeof text, text, NULL));
    assert_string_equal(text, expected);
}

static void kernels_describe_their_arguments(void **state)
{
    const Fixture *fixture = *state;
    const char *source = "__attribute__((reqd_work_group_size(2, 3, 4)))\n"
                         "kernel void k(global float4 *out, local short *tile) { *out = *tile; }";
    cl_program program =
        program_from_module(fixture, compile_with_clang(source, "-O2 -fno-discard-value-names"));
    assert_ok(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    assert_argument(kernel, 0, CL_KERNEL_ARG_NAME, "out");
    assert_argument(kernel, 0, CL_KERNEL_ARG_TYPE_NAME, "float4*");
    assert_argument(kernel, 1, CL_KERNEL_ARG_TYPE_NAME, "short*");
    size_t sizes[3];
    assert_ok(clGetKernelWorkGroupInfo(kernel, fixture->device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                       sizeof sizes, sizes, NULL));
    assert_memory_equal(sizes, ((size_t[]){2, 3, 4}), sizeof sizes);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

static bool lists_capability(const Fixture *fixture, cl_uint capability)
{
    cl_uint list[128] = {0};
    assert_ok(clGetDeviceInfo(fixture->device, CL_DEVICE_SPIRV_CAPABILITIES_KHR, sizeof list, list,
                              NULL));
    size_t i = 0;
    while (i < COUNT_OF(list) && list[i] != capability) {
        i++;
    }
    return i < COUNT_OF(list);
}

static void doubles_are_taken_where_they_are_listed(void **state)
{
    enum {
        CAPABILITY_KERNEL = 6,
        CAPABILITY_FLOAT64 = 10
    };
    const Fixture *fixture = *state;
    cl_device_fp_config doubles = 0;
    assert_ok(clGetDeviceInfo(fixture->device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles,
                              NULL));
    assert_true(lists_capability(fixture, CAPABILITY_KERNEL));
    assert_int_equal(lists_capability(fixture, CAPABILITY_FLOAT64), doubles != 0);
    cl_program program = program_from_module(fixture, assemble_text("OpCapability Float64"));
    assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL),
                     doubles ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE);
    clReleaseProgram(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(constants_are_specialized_at_each_build),
        FIXTURE_TEST(either_byte_order_is_read_and_given_back),
        FIXTURE_TEST(what_is_no_module_is_refused_at_once),
        FIXTURE_TEST(modules_link_with_each_other_and_with_source),
        FIXTURE_TEST(errors_name_the_instruction),
        FIXTURE_TEST(short_modules_cannot_ask_for_endless_work),
        FIXTURE_TEST(images_pass_between_modules_and_source),
        FIXTURE_TEST(kernels_describe_their_arguments),
        FIXTURE_TEST(doubles_are_taken_where_they_are_listed),
    };
    return has_device() ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED_STATUS;
}
