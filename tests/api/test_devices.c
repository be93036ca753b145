// Several devices in one context. Two mock GPUs, with storage and a thread of their own, run their
// kernels on the cpu device, count their transfers, and fail on request.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/platform.h"
#include "devices/cpu/cpu.h"
#include "fixture.h"
#include "runtime/executor.h"
#include "runtime/settings.h"

typedef struct MockGpu {
    Executor executor;
    Device cpu;
    pthread_t thread;
    atomic_size_t uploaded;
    atomic_size_t downloaded;
    atomic_int finishes;
    atomic_bool refuses;
} MockGpu;

static MockGpu gpus[2];
static Executor fallback;

static MockGpu *enter(Device *device)
{
    MockGpu *gpu = device->state;
    assert_true(pthread_equal(gpu->thread, pthread_self()));
    return gpu;
}

static cl_int mock_start(Device *device, DeviceError *error)
{
    MockGpu *gpu = device->state;
    gpu->thread = pthread_self();
    return gpu->cpu.ops->start(&gpu->cpu, error);
}

static void mock_stop(Device *device)
{
    Device *cpu = &enter(device)->cpu;
    cpu->ops->stop(cpu);
}

static cl_int mock_launch(Device *device, const Launch *launch, DeviceError *error)
{
    MockGpu *gpu = enter(device);
    if (gpu->refuses) {
        error->cpu_may_run_it = true;
        return device_fail(error, CL_OUT_OF_RESOURCES, "the mock refuses");
    }
    LaunchMemory memory[4];
    for (size_t i = 0; i < launch->kernel->kernel->arguments.count; i++) {
        const LaunchMemory *given = &launch->memory[i];
        memory[i] =
            (LaunchMemory){.host = given->storage ? (char *)given->storage + given->offset : NULL,
                           .size = given->size};
    }
    Launch on_cpu = *launch;
    on_cpu.memory = memory;
    return gpu->cpu.ops->launch(&gpu->cpu, &on_cpu, error);
}

static cl_int mock_finish(Device *device, DeviceError *error)
{
    (void)error;
    enter(device)->finishes++;
    return CL_SUCCESS;
}

static void mock_forget_kernel(Device *device, DeviceKernel *kernel)
{
    Device *cpu = &enter(device)->cpu;
    cpu->ops->forget_kernel(cpu, kernel);
}

static cl_int mock_allocate(Device *device, size_t size, DeviceStorage **storage,
                            DeviceError *error)
{
    (void)error;
    enter(device);
    *storage = calloc(1, size);
    return CL_SUCCESS;
}

static void mock_release(Device *device, DeviceStorage *storage)
{
    enter(device);
    free(storage);
}

static cl_int mock_copy(Device *device, DeviceStorage *to, size_t to_offset, DeviceStorage *from,
                        size_t from_offset, size_t size, DeviceError *error)
{
    (void)error;
    enter(device);
    memcpy((char *)to + to_offset, (char *)from + from_offset, size);
    return CL_SUCCESS;
}

static cl_int mock_upload(Device *device, DeviceStorage *to, size_t offset, const void *from,
                          size_t size, DeviceError *error)
{
    enter(device)->uploaded += size;
    return mock_copy(device, to, offset, (void *)from, 0, size, error);
}

static cl_int mock_download(Device *device, void *to, DeviceStorage *from, size_t offset,
                            size_t size, DeviceError *error)
{
    enter(device)->downloaded += size;
    return mock_copy(device, to, 0, from, offset, size, error);
}

static void create_mocks(void)
{
    static const DeviceOps ops = {
        .start = mock_start,
        .stop = mock_stop,
        .launch = mock_launch,
        .finish = mock_finish,
        .forget_kernel = mock_forget_kernel,
        .allocate = mock_allocate,
        .release = mock_release,
        .upload = mock_upload,
        .download = mock_download,
        .copy = mock_copy,
    };
    const Object *platform = (const Object *)the_platform();
    cpu_describe(&fallback.device);
    executor_init(&fallback, platform, 0, NULL);
    for (unsigned i = 0; i < COUNT_OF(gpus); i++) {
        MockGpu *gpu = &gpus[i];
        cpu_describe(&gpu->cpu);
        gpu->executor.device =
            (Device){.ops = &ops, .info = gpu->cpu.info, .needs_own_thread = true, .state = gpu};
        executor_init(&gpu->executor, platform, i + 1, &fallback);
    }
}

// The two GPUs, then the CPU.
typedef struct Setup {
    cl_context context;
    cl_command_queue queues[3];
    unsigned count;
    cl_kernel affine;
    cl_mem buffer;
    char complaint[256];
} Setup;

static void CL_CALLBACK note_error(const char *message, const void *details, size_t size,
                                   void *setup)
{
    (void)details;
    (void)size;
    snprintf(((Setup *)setup)->complaint, sizeof((Setup *)setup)->complaint, "%s", message);
}

static void set_up(Setup *setup, unsigned count)
{
    cl_device_id devices[3] = {&gpus[0].executor, &gpus[1].executor};
    assert_ok(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &devices[2], NULL));
    for (size_t i = 0; i < COUNT_OF(gpus); i++) {
        gpus[i].uploaded = gpus[i].downloaded = 0;
        gpus[i].finishes = 0;
        gpus[i].refuses = false;
    }
    *setup = (Setup){.count = count};
    setup->context = clCreateContext(NULL, count, devices, note_error, setup, NULL);
    for (unsigned i = 0; i < count; i++) {
        setup->queues[i] = make_queue(setup->context, devices[i], 0);
    }
    setup->affine = make_affine_kernel(setup->context);
    setup->buffer = make_counting_buffer(setup->context);
}

static void tear_down(Setup *setup)
{
    clReleaseMemObject(setup->buffer);
    clReleaseKernel(setup->affine);
    for (unsigned i = 0; i < setup->count; i++) {
        assert_ok(clFinish(setup->queues[i]));
        clReleaseCommandQueue(setup->queues[i]);
    }
    clReleaseContext(setup->context);
}

static void launches_stream_with_one_finish_and_no_needless_transfer(void **state)
{
    (void)state;
    Setup s;
    set_up(&s, 1);
    assert_int_equal(gpus[0].uploaded, BYTES);
    for (int i = 0; i < 100; i++) {
        enqueue_affine(s.queues[0], s.affine, s.buffer, 1, 1, NULL, NULL);
    }
    assert_affine(s.queues[0], s.buffer, 1, 100);
    assert_int_equal(gpus[0].finishes, 1);
    assert_int_equal(gpus[0].uploaded, BYTES);
    assert_int_equal(gpus[0].downloaded, BYTES);
    tear_down(&s);
}

static void a_buffer_follows_a_chain_of_events_across_devices(void **state)
{
    (void)state;
    Setup s;
    set_up(&s, 3);
    cl_event previous = NULL;
    for (int i = 0; i < 9; i++) {
        cl_event next;
        enqueue_affine(s.queues[i % 3], s.affine, s.buffer, 2, 1, previous, &next);
        if (previous) {
            clReleaseEvent(previous);
        }
        previous = next;
    }
    assert_ok(clWaitForEvents(1, &previous));
    clReleaseEvent(previous);
    assert_affine(s.queues[0], s.buffer, 512, 511);
    tear_down(&s);
}

static void devices_write_parts_of_one_buffer_at_once(void **state)
{
    (void)state;
    Setup s;
    set_up(&s, 3);
    cl_mem other = make_counting_buffer(s.context);
    cl_mem parts[6];
    for (size_t i = 0; i < 6; i++) {
        parts[i] = make_sub_buffer(i < 3 ? s.buffer : other, i % 3 * 64, 64);
    }
    for (int i = 0; i < 600; i++) {
        enqueue_affine(s.queues[i % 3], s.affine, parts[i % 6], 1, 1, NULL, NULL);
        clFlush(s.queues[i % 3]);
    }
    for (int i = 0; i < 6; i++) {
        assert_affine(s.queues[i % 3], parts[i], 1, i % 3 * 64 + 100);
        clReleaseMemObject(parts[i]);
    }
    clReleaseMemObject(other);
    tear_down(&s);
}

static void an_input_stays_on_every_device_that_reads_it(void **state)
{
    (void)state;
    Setup s;
    set_up(&s, 2);
    cl_kernel copy = make_kernel(s.context, "kernel void k(global int *from, global int *to) {"
                                            "  to[get_global_id(0)] = from[get_global_id(0)]; }");
    const size_t items = ITEMS;
    for (int i = 0; i < 4; i++) {
        cl_mem output = clCreateBuffer(s.context, 0, BYTES, NULL, NULL);
        assert_ok(clSetKernelArg(copy, 0, sizeof(cl_mem), &s.buffer));
        assert_ok(clSetKernelArg(copy, 1, sizeof(cl_mem), &output));
        assert_ok(
            clEnqueueNDRangeKernel(s.queues[i % 2], copy, 1, NULL, &items, NULL, 0, NULL, NULL));
        assert_affine(s.queues[i % 2], output, 1, 0);
        clReleaseMemObject(output);
    }
    assert_int_equal(gpus[0].uploaded, BYTES);
    assert_int_equal(gpus[1].uploaded, BYTES);
    clReleaseKernel(copy);
    tear_down(&s);
}

static void writes_through_a_mapping_survive_a_move(void **state)
{
    (void)state;
    Setup s;
    set_up(&s, 3);
    cl_mem low = make_sub_buffer(s.buffer, 0, 64);
    cl_mem high = make_sub_buffer(s.buffer, 64, 64);
    enqueue_affine(s.queues[0], s.affine, s.buffer, 2, 0, NULL, NULL);
    int *mapped = clEnqueueMapBuffer(s.queues[0], low, CL_TRUE, CL_MAP_WRITE, 0, 64 * sizeof(int),
                                     0, NULL, NULL, NULL);
    for (int i = 0; i < 64; i++) {
        mapped[i] += 5;
    }
    enqueue_affine(s.queues[2], s.affine, high, 1, 1, NULL, NULL);
    assert_affine(s.queues[2], high, 2, 129);
    assert_ok(clEnqueueUnmapMemObject(s.queues[0], low, mapped, 0, NULL, NULL));
    assert_affine(s.queues[0], low, 2, 5);
    clReleaseMemObject(low);
    clReleaseMemObject(high);
    tear_down(&s);
}

enum {
    SIDE = 16,
    PITCH = SIDE + 3, // in pixels
    OPEN_LIMIT = 4,
};

typedef struct Region {
    size_t origin[3];
    size_t size[3];
    int *pixels; // NULL unless it is mapped
    size_t row_pitch;
    bool is_writable;
} Region;

// An unmap names only a pointer, so this declines a region that starts where an open one does.
static bool map_random_region(Setup *s, cl_mem image, Region *region, const Region *all,
                              unsigned *seed)
{
    *region = (Region){.size = {1, 1, 1}, .is_writable = rand_r(seed) % 4 != 0};
    for (int axis = 0; axis < 2; axis++) {
        region->origin[axis] = rand_r(seed) % SIDE;
        region->size[axis] += rand_r(seed) % (SIDE - region->origin[axis]);
    }
    for (int i = 0; i < OPEN_LIMIT; i++) {
        if (all[i].pixels && memcmp(all[i].origin, region->origin, sizeof region->origin) == 0) {
            return false;
        }
    }
    region->pixels =
        clEnqueueMapImage(s->queues[rand_r(seed) % 3], image, CL_TRUE,
                          CL_MAP_READ | (region->is_writable ? CL_MAP_WRITE : 0), region->origin,
                          region->size, &region->row_pitch, NULL, 0, NULL, NULL, NULL);
    assert_non_null(region->pixels);
    return true;
}

static void check_and_change(const Region *region, int model[SIDE][SIDE], int stamp)
{
    for (size_t y = 0; y < region->size[1]; y++) {
        for (size_t x = 0; x < region->size[0]; x++) {
            int *pixel = &region->pixels[y * region->row_pitch / sizeof(int) + x];
            int *expected = &model[region->origin[1] + y][region->origin[0] + x];
            assert_int_equal(*pixel, *expected);
            if (region->is_writable) {
                *pixel = *expected = stamp;
            }
        }
    }
}

// The image starts on a GPU, and its regions are then mapped, changed and unmapped on any device.
static void map_at_random(Setup *s, cl_mem image, unsigned seed)
{
    int model[SIDE][SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        model[i / SIDE][i % SIDE] = i + (int)seed;
    }
    const size_t origin[3] = {0};
    const size_t size[3] = {SIDE, SIDE, 1};
    assert_ok(clEnqueueMigrateMemObjects(s->queues[0], 1, &image, 0, 0, NULL, NULL));
    assert_ok(clEnqueueWriteImage(s->queues[0], image, CL_TRUE, origin, size, 0, 0, model, 0, NULL,
                                  NULL));
    Region regions[OPEN_LIMIT] = {0};
    for (int step = -20; step < OPEN_LIMIT; step++) {
        Region *region = &regions[step < 0 ? rand_r(&seed) % OPEN_LIMIT : step];
        if (region->pixels) {
            cl_command_queue queue = s->queues[rand_r(&seed) % 3];
            assert_ok(clEnqueueUnmapMemObject(queue, image, region->pixels, 0, NULL, NULL));
            assert_ok(clFinish(queue));
            region->pixels = NULL;
        } else if (step < 0 && map_random_region(s, image, region, regions, &seed)) {
            check_and_change(region, model, step);
        }
    }
    int result[SIDE][SIDE];
    assert_ok(clEnqueueReadImage(s->queues[2], image, CL_TRUE, origin, size, 0, 0, result, 0, NULL,
                                 NULL));
    assert_memory_equal(result, model, sizeof model);
}

static void regions_may_interleave_and_overlap_on_any_devices(void **state)
{
    (void)state;
    Setup s;
    set_up(&s, 3);
    // The driver's memory; the program's, in place; and the program's, in a copy.
    for (int kind = 0; kind < 3; kind++) {
        _Alignas(8) int storage[SIDE * PITCH + 1] = {0};
        int *own = kind == 0 ? NULL : storage + (kind == 2);
        cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, SIDE, SIDE,
                               .image_row_pitch = own ? PITCH * sizeof(int) : 0};
        cl_mem image = clCreateImage(s.context, own ? CL_MEM_USE_HOST_PTR : 0,
                                     &(cl_image_format){CL_R, CL_SIGNED_INT32}, &shape, own, NULL);
        for (unsigned seed = 0; seed < 40; seed++) {
            storage[SIDE + 1] = (int)seed; // between two rows
            map_at_random(&s, image, seed);
            assert_int_equal(storage[SIDE + 1], seed);
        }
        assert_ok(clReleaseMemObject(image));
    }
    tear_down(&s);
}

static void a_refused_launch_falls_back_or_fails_loudly(void **state)
{
    (void)state;
    Setup s;
    set_up(&s, 1);
    cl_event event;
    gpus[0].refuses = true;
    enqueue_affine(s.queues[0], s.affine, s.buffer, 3, 0, NULL, &event);
    cl_int finished = clFinish(s.queues[0]);
    gpus[0].refuses = false;
    enqueue_affine(s.queues[0], s.affine, s.buffer, 1, 1, NULL, NULL);
    if (settings()->fallback) {
        assert_ok(finished);
        assert_int_equal(event_status(event), CL_COMPLETE);
        assert_affine(s.queues[0], s.buffer, 3, 1);
    } else {
        assert_int_equal(finished, CL_OUT_OF_RESOURCES);
        assert_int_equal(event_status(event), CL_OUT_OF_RESOURCES);
        assert_non_null(strstr(s.complaint, "the mock refuses"));
        assert_affine(s.queues[0], s.buffer, 1, 1);
    }
    clReleaseEvent(event);
    tear_down(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_stream_with_one_finish_and_no_needless_transfer),
        cmocka_unit_test(a_buffer_follows_a_chain_of_events_across_devices),
        cmocka_unit_test(devices_write_parts_of_one_buffer_at_once),
        cmocka_unit_test(an_input_stays_on_every_device_that_reads_it),
        cmocka_unit_test(regions_may_interleave_and_overlap_on_any_devices),
        cmocka_unit_test(writes_through_a_mapping_survive_a_move),
        cmocka_unit_test(a_refused_launch_falls_back_or_fails_loudly),
    };
    create_mocks();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
