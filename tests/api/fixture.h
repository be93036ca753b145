// A context and a queue for each test, and short ways to make and check the rest.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <CL/cl.h>
#include <cmocka.h>

typedef struct Fixture {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} Fixture;

// The first device of the platform. Its tests are skipped if there is none.
int fixture_set_up(void **state);
int fixture_tear_down(void **state);

#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)
#define assert_ok(call) assert_int_equal(call, CL_SUCCESS)

// `call` returns an object, and passes `&status`.
#define assert_refused(call, code)                                                                 \
    do {                                                                                           \
        cl_int status = CL_SUCCESS;                                                                \
        assert_null(call);                                                                         \
        assert_int_equal(status, code);                                                            \
    } while (0)

enum {
    ITEMS = 256, // ints in the usual buffer
    BYTES = ITEMS * sizeof(int),
    SKIPPED_STATUS = 77,
};

bool has_device(void);

cl_command_queue make_queue(cl_context context, cl_device_id device, cl_bitfield properties);
cl_mem make_counting_buffer(cl_context context); // 0, 1, 2...
cl_mem make_sub_buffer(cl_mem buffer, size_t first_item, size_t items);
cl_event make_user_event(cl_context context);
cl_program make_program(cl_context context, const char *source); // not built
cl_kernel make_kernel(cl_context context, const char *source);   // its name is k
cl_kernel make_kernel_with(cl_context context, const char *source, const char *options);

// v[i] = v[i] * factor + addend, which shows the order of launches.
cl_kernel make_affine_kernel(cl_context context);
void enqueue_affine(cl_command_queue queue, cl_kernel kernel, cl_mem buffer, int factor, int addend,
                    cl_event after, cl_event *event);

// Item i of the buffer must be i * factor + addend.
void assert_affine(cl_command_queue queue, cl_mem buffer, int factor, int addend);

cl_int event_status(cl_event event);
void poll_until_ended(cl_event event);
