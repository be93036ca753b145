// What the driver tells LLVM about its host, and how it keeps LLVM from delaying the process's
// exit.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "devices/cpu/native/libllvm.h"
#include "devices/cpu/native/llvm_gate.h"
#include "support/heap.h"
#include "support/thread.h"

enum {
    // Together they would take LLVM many minutes.
    INSTRUCTIONS = 20000,
    PASSES = 100000,
};

static void give_up(const char *reason)
{
    fail_msg("%s", reason);
}

static LlvmResult compile_for(InstructionSetId set, const char *text, const char *passes)
{
    return libllvm_compile(&instruction_sets[set], text, strlen(text), passes, give_up);
}

static void arm_features_are_those_that_the_kernel_offers(void **state)
{
    (void)state;
    const InstructionSet *set = &instruction_sets[SET_ARMV7];
    char list[ARM_FEATURES_SIZE];
    list_arm_features(set, (ArmCapabilities){0}, list);
    assert_string_equal(list, set->features);

    const unsigned long division = 1 << 17;
    list_arm_features(set, (ArmCapabilities){~division, ~0UL}, list);
    assert_non_null(strstr(list, "+vfp4"));
    assert_null(strstr(list, "hwdiv"));
}

static void the_size_of_a_frame_is_known(void **state)
{
    (void)state;
    for (InstructionSetId set = 0; set < SET_COUNT; set++) {
        if (instruction_sets[set].machine) {
            continue;
        }
        LlvmResult result = compile_for(set,
                                        "define void @f() {\n"
                                        "  %bytes = alloca [100000 x i8]\n"
                                        "  store volatile i8 0, ptr %bytes\n"
                                        "  ret void\n}\n",
                                        "function(adce)");
        assert_in_range(result.stack_size, 99000, 101000);
        heap_free(result.object);
    }
}

static void *compile_endlessly(void *unused)
{
    static char text[INSTRUCTIONS * 40];
    static char passes[PASSES * sizeof "early-cse,"];
    char *end = text + sprintf(text, "define i32 @f(i32 %%v0) {\n");
    for (int i = 0; i < INSTRUCTIONS; i++) {
        end += sprintf(end, "%%v%d = mul i32 %%v%d, %%v%d\n", i + 1, i, i / 2);
    }
    sprintf(end, "ret i32 %%v%d\n}\n", INSTRUCTIONS);
    end = stpcpy(passes, "early-cse");
    for (int i = 1; i < PASSES; i++) {
        end = stpcpy(end, ",early-cse");
    }
    compile_for(SET_X86_64_SSE2, text, passes);
    return unused;
}

static long milliseconds_used_by(pthread_t thread)
{
    clockid_t clock;
    struct timespec used;
    assert_int_equal(pthread_getcpuclockid(thread, &clock), 0);
    assert_int_equal(clock_gettime(clock, &used), 0);
    return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

static void programs_handler(int signal)
{
    (void)signal;
    abort();
}

// It comes last, and the test's own exit then destroys LLVM.
static void closing_the_gate_stops_a_compilation(void **state)
{
    (void)state;
    signal(SIGURG, programs_handler);
    pthread_t thread;
    assert_true(thread_start(&thread, compile_endlessly, NULL));
    while (milliseconds_used_by(thread) < 200) {
        usleep(1000);
    }
    assert_true(llvm_gate_close());
    assert_true(signal(SIGURG, SIG_DFL) == programs_handler);
    assert_null(compile_for(SET_X86_64_SSE2, "", "function(adce)").object);
}

int main(void)
{
    if (!libllvm_open()) {
        return 77;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arm_features_are_those_that_the_kernel_offers),
        cmocka_unit_test(the_size_of_a_frame_is_known),
        cmocka_unit_test(closing_the_gate_stops_a_compilation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
