// Integers of widths that OpenCL C lacks, against the host's arithmetic.
#include <string.h>

#include "module.h"

__extension__ typedef unsigned __int128 Bits;
__extension__ typedef __int128 Number;

// Each is of %a and %b. The divisor %d is odd, and the count %n is below the width.
static const char *const operations[] = {
    "OpIAdd %odd %a %b",
    "OpISub %odd %a %b",
    "OpIMul %odd %a %b",
    "OpUDiv %odd %a %d",
    "OpSDiv %odd %a %d",
    "OpUMod %odd %a %d",
    "OpSRem %odd %a %d",
    "OpNot %odd %a",
    "OpShiftLeftLogical %odd %a %n",
    "OpShiftRightLogical %odd %a %n",
    "OpShiftRightArithmetic %odd %a %n",
    "OpSelect %odd %is_less %a %b",
    "OpExtInst %odd %std u_max %a %b",
    "OpExtInst %odd %std s_abs %a",
    "OpSConvert %odd %low_byte",
    "OpLoad %odd %place",
};

enum {
    OPERATION_COUNT = COUNT_OF(operations),
    ITEM_COUNT = 16 * OPERATION_COUNT,
    SPREAD = 0x2545f491, // makes 128 bits of a word, and a word of them
};

// The variable starts as all ones, and then gets %a at the width being tested.
static const char before[] =
    "OpCapability ArbitraryPrecisionIntegersINTEL\n"
    "OpExtension \"SPV_INTEL_arbitrary_precision_integers\"\n"
    "OpEntryPoint Kernel %k \"k\" %global_ids\n"
    "%wide = OpTypeInt 128 0\n"
    "%uint4 = OpTypeVector %uint 4\n"
    "%private_wide = OpTypePointer Function %wide\n"
    "%private_odd = OpTypePointer Function %odd\n"
    "%spread = OpConstant %uint 0x2545f491\n"
    "%c16 = OpConstant %uint 16\n"
    "!0x0007002b %wide %ones !0xffffffff !0xffffffff !0xffffffff !0xffffffff\n"
    "%k = OpFunction %void None %takes_uints\n"
    "%buffer = OpFunctionParameter %global_uint\n"
    "%entry = OpLabel\n"
    "%variable = OpVariable %private_wide Function %ones\n"
    "%element = OpFunctionCall %global_uint %own_element %buffer\n"
    "%x = OpLoad %uint %element\n"
    "%x1 = OpIMul %uint %x %spread\n"
    "%x2 = OpIMul %uint %x1 %spread\n"
    "%x3 = OpIMul %uint %x2 %spread\n"
    "%words = OpCompositeConstruct %uint4 %x1 %x2 %x3 %x\n"
    "%all = OpBitcast %wide %words\n"
    "%upper = OpShiftRightLogical %wide %all %c5\n"
    "%a = OpUConvert %odd %upper\n"
    "%square = OpIMul %wide %upper %all\n"
    "%b = OpUConvert %odd %square\n"
    "%one = OpUConvert %odd %c1\n"
    "%d = OpBitwiseOr %odd %b %one\n"
    "%count = OpUMod %uint %x2 %width\n"
    "%n = OpUConvert %odd %count\n"
    "%is_less = OpSLessThan %bool %a %b\n"
    "%low_byte = OpUConvert %uchar %x3\n"
    "%place = OpBitcast %private_odd %variable\n"
    "OpStore %place %a\n"
    "%choice = OpUMod %uint %x %c16\n"
    "%chosen0 = OpCopyObject %odd %a\n";

static const char after[] = "%extended = OpSConvert %wide %chosen16\n"
                            "%stored = OpLoad %wide %variable\n"
                            "%total = OpIAdd %wide %extended %stored\n"
                            "%parts = OpBitcast %uint4 %total\n"
                            "%factors = OpCompositeConstruct %uint4 %c1 %c3 %c5 %spread\n"
                            "%y = OpUDot %uint %parts %factors\n"
                            "OpStore %element %y\n"
                            "OpReturn\n"
                            "OpFunctionEnd\n";

static Text write_module(unsigned width)
{
    Text text = {.arena = test_arena()};
    text_printf(&text, "%%odd = OpTypeInt %u 0\n%%width = OpConstant %%uint %u\n", width, width);
    for (unsigned i = 0; i < OPERATION_COUNT; i++) {
        text_printf(&text, "%%number%u = OpConstant %%uint %u\n", i, i);
    }
    text_append(&text, before);
    for (unsigned i = 0; i < OPERATION_COUNT; i++) {
        text_printf(&text, "%%result%u = %s\n", i, operations[i]);
        text_printf(&text, "%%is%u = OpIEqual %%bool %%choice %%number%u\n", i, i);
        text_printf(&text, "%%chosen%u = OpSelect %%odd %%is%u %%result%u %%chosen%u\n", i + 1, i,
                    i, i);
    }
    text_append(&text, after);
    return assemble_text(text_string(&text));
}

static Bits low_bits(Bits bits, unsigned width)
{
    return bits & ~(Bits)0 >> (128 - width);
}

static Number signed_value(Bits bits, unsigned width)
{
    return (Number)(bits << (128 - width)) >> (128 - width);
}

static uint32_t expected_word(uint32_t x, unsigned width)
{
    uint32_t words[] = {x * SPREAD, x * SPREAD * SPREAD, x * SPREAD * SPREAD * SPREAD, x};
    Bits all = 0;
    memcpy(&all, words, sizeof all);
    Bits a = low_bits(all >> 5, width);
    Bits b = low_bits((all >> 5) * all, width);
    Bits d = b | 1;
    unsigned n = words[1] % width;
    Number left = signed_value(a, width);
    const Bits results[OPERATION_COUNT] = {
        a + b,
        a - b,
        a * b,
        a / d,
        (Bits)(left / signed_value(d, width)),
        a % d,
        (Bits)(left % signed_value(d, width)),
        ~a,
        a << n,
        a >> n,
        (Bits)(left >> n),
        left < signed_value(b, width) ? a : b,
        a < b ? b : a,
        (Bits)(left < 0 ? -left : left),
        (Bits)signed_value(words[2], 8),
        a,
    };
    Bits stored = a | ~low_bits(~(Bits)0, (width + 7) / 8 * 8);
    Bits total = (Bits)signed_value(results[x % OPERATION_COUNT], width) + stored;
    memcpy(words, &total, sizeof words);
    return words[0] + 3 * words[1] + 5 * words[2] + SPREAD * words[3];
}

static void every_operation_keeps_to_the_width(void **state)
{
    static const unsigned widths[] = {3, 12, 24, 33, 56, 65, 104, 128};
    for (size_t w = 0; w < COUNT_OF(widths); w++) {
        uint32_t inputs[ITEM_COUNT];
        uint32_t words[ITEM_COUNT];
        for (uint32_t i = 0; i < ITEM_COUNT; i++) {
            inputs[i] = words[i] = i * 0x9e3779b9U;
        }
        cl_program program = program_from_module(*state, write_module(widths[w]));
        if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL) != CL_SUCCESS) {
            fail_msg("%u bits: %s", widths[w], build_log(*state, program));
        }
        run_on_words(*state, program, words, ITEM_COUNT);
        for (size_t i = 0; i < ITEM_COUNT; i++) {
            if (words[i] != expected_word(inputs[i], widths[w])) {
                fail_msg("%u bits: %s, from %#x", widths[w],
                         operations[inputs[i] % OPERATION_COUNT], inputs[i]);
            }
        }
        clReleaseProgram(program);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {FIXTURE_TEST(every_operation_keeps_to_the_width)};
    return has_device() ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED_STATUS;
}
