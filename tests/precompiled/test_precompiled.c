// test_precompiled native|interpreted|specialized
//
// Shows which code of a program binary runs. The binary has the IR of a kernel that writes one
// mark, and the native code of the same kernel with another. The argument says what this process's
// settings should make of a sound binary. It uses no cmocka, which a cross build lacks.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "devices/cpu/native/native.h"
#include "devices/cpu/native/precompiled.h"
#include "precompiler.h"
#include "runtime/binary.h"

enum {
    FROM_IR = 1,
    FROM_NATIVE_CODE = 2,
    FROM_BOTH = FROM_IR | FROM_NATIVE_CODE,
    WRONG = 4,

    ITEMS = 2 * 3 * 7 * 64,
    EXIT_SKIPPED = 77,
    PATIENCE = 1000000, // launches
};

// Reverses each group, so it is right only if the code knows the group's size.
static const char source[] =
    "constant int odd[] = {1, 3, 5, 7};"
    "constant int *constant tables[] = {odd, odd + 2};"
    "kernel void other(global int *out) { *out = 0; }"
    "kernel void mark(global const int *in, global int *out, local int *shared) {"
    "    size_t size = get_local_size(0) * get_local_size(1);"
    "    size_t item = get_local_id(1) * get_local_size(0) + get_local_id(0);"
    "    size_t i = (get_group_id(1) * get_num_groups(0) + get_group_id(0)) * size + item;"
    "    shared[item] = in[i] * tables[i & 1][i >> 1 & 1];"
    "    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
    "    out[i] = (shared[size - 1 - item] + get_global_offset(0)) * 4 + MARK;"
    "}";

typedef struct Shape {
    size_t global[2];
    size_t local[2];
    size_t offset[2];
    bool is_in_place; // which only the variant for any launch serves
} Shape;

static const Shape shapes[] = {
    {{ITEMS, 1}, {64, 1}, {0}, false}, {{ITEMS, 1}, {1, 1}, {0}, false},
    {{ITEMS, 1}, {7, 1}, {5}, false},  {{ITEMS, 1}, {96, 1}, {0}, true},
    {{42, 64}, {3, 16}, {0}, false},   {{64, 42}, {32, 3}, {9, 2}, true},
};

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static unsigned failures;

// The linker sends the driver's calls here. The machine has no LLVM, unless the test is of that.
static bool refuses_executable_memory;
static bool may_have_llvm;
static _Atomic bool found_llvm;

int __real_mprotect(void *memory, size_t size, int protection);
int __wrap_mprotect(void *memory, size_t size, int protection);
void *__real_dlopen(const char *name, int flags);
void *__wrap_dlopen(const char *name, int flags);

int __wrap_mprotect(void *memory, size_t size, int protection)
{
    if (refuses_executable_memory && (protection & PROT_EXEC)) {
        errno = EACCES;
        return -1;
    }
    return __real_mprotect(memory, size, protection);
}

void *__wrap_dlopen(const char *name, int flags)
{
    if (!strstr(name, "libLLVM")) {
        return __real_dlopen(name, flags);
    }
    void *library = may_have_llvm ? __real_dlopen(name, flags) : NULL;
    found_llvm = library != NULL;
    return library;
}

static int mark_of(const Shape *shape, const int *out)
{
    static const int factors[] = {1, 5, 3, 7};
    int size = (int)(shape->local[0] * shape->local[1]);
    int marks = 0;
    for (int i = 0; i < ITEMS; i++) {
        int from = i - i % size + size - 1 - i % size;
        int mark = out[i] - (from * factors[from % 4] + (int)shape->offset[0]) * 4;
        if (mark != FROM_IR && mark != FROM_NATIVE_CODE) {
            return WRONG;
        }
        marks |= mark;
    }
    return marks;
}

static int launch(cl_program program, const Shape *shape)
{
    int data[ITEMS];
    for (int i = 0; i < ITEMS; i++) {
        data[i] = i;
    }
    cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL);
    cl_mem other = clCreateBuffer(context, 0, sizeof data, NULL, NULL);
    cl_mem out = shape->is_in_place ? in : other;
    cl_kernel kernel = clCreateKernel(program, "mark", NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &in);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &out);
    clSetKernelArg(kernel, 2, shape->local[0] * shape->local[1] * sizeof(int), NULL);
    cl_int status = clEnqueueNDRangeKernel(queue, kernel, 2, shape->offset, shape->global,
                                           shape->local, 0, NULL, NULL);
    status |= clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
    clReleaseKernel(kernel);
    clReleaseMemObject(other);
    clReleaseMemObject(in);
    return status == CL_SUCCESS ? mark_of(shape, data) : WRONG;
}

static cl_program build(Text binary, const char *options)
{
    cl_program program = program_from_binary(context, device, binary);
    clBuildProgram(program, 0, NULL, options, NULL, NULL);
    return program;
}

static void expect_mark(const char *what, int mark, int wanted)
{
    static const char *const names[] = {"nothing", "the IR", "native code", "both", "wrong code"};
    if (mark != wanted) {
        printf("FAILED: %s: %s ran, not %s\n", what, names[mark], names[wanted]);
        failures++;
    }
}

static void expect(const char *what, Text binary, const char *options, int wanted)
{
    cl_program program = build(binary, options);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        expect_mark(what, launch(program, &shapes[i]), wanted);
    }
    clReleaseProgram(program);
}

static BinaryContents compile(Arena *arena, const char *target, int mark)
{
    Text binary = precompile(arena, source, text_format(arena, "-DMARK=%d", mark), target);
    BinaryContents contents;
    if (binary_read(arena, (uint8_t *)binary.data, binary.length, &contents)) {
        arena_fail(arena, "the command made no binary for %s", target);
    }
    return contents;
}

static Text join(Arena *arena, BinaryContents ir, BinaryContents native)
{
    ir.native_code = native.native_code;
    ir.native_code_size = native.native_code_size;
    Text binary = {.arena = arena};
    binary_write(&ir, &binary);
    return binary;
}

static Text read_back(Arena *arena, Text binary)
{
    cl_program program = build(binary, NULL);
    Text copy = {.arena = arena};
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof copy.length, &copy.length, NULL);
    copy.data = arena_alloc(arena, copy.length);
    clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof copy.data, &copy.data, NULL);
    clReleaseProgram(program);
    return copy;
}

// Changes one byte at this offset of every record.
static BinaryContents alter(Arena *arena, BinaryContents contents, size_t offset)
{
    uint8_t *bytes = arena_copy(arena, contents.native_code, contents.native_code_size);
    PrecompiledRecord record;
    for (size_t at = 0; at < contents.native_code_size; at += sizeof record + (size_t)record.size) {
        memcpy(&record, bytes + at, sizeof record);
        bytes[at + offset] ^= 0x40;
    }
    contents.native_code = bytes;
    return contents;
}

static void check_fallbacks(Arena *arena, BinaryContents ir, BinaryContents native)
{
    Text sound = join(arena, ir, native);
    expect("other options", sound, "-cl-opt-disable", FROM_IR);
    refuses_executable_memory = true;
    expect("no executable memory", sound, NULL, FROM_IR);
    refuses_executable_memory = false;

    const char *foreign =
        strstr(getenv("TEST_TARGET"), "x86") ? "aarch64-linux-gnu" : "x86_64-linux-gnu";
    expect("another processor", join(arena, ir, compile(arena, foreign, FROM_NATIVE_CODE)), NULL,
           FROM_IR);

    static const struct {
        const char *what;
        size_t offset;
    } changes[] = {
        {"another release's key", offsetof(PrecompiledRecord, key)},
        {"a size past the end", offsetof(PrecompiledRecord, size) + 7},
        {"no ELF object", sizeof(PrecompiledRecord) + sizeof(BlobHeader)},
    };
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        expect(changes[i].what, join(arena, ir, alter(arena, native, changes[i].offset)), NULL,
               FROM_IR);
    }
}

// Where there is a compiler, a kernel that runs for long is compiled from its IR for its own
// launches.
static void check_specializing(Text binary)
{
    cl_program program = build(binary, NULL);
    int mark = launch(program, &shapes[1]);
    expect_mark("the first launch", mark, FROM_NATIVE_CODE);
    for (int i = 0; i < PATIENCE && mark == FROM_NATIVE_CODE; i++) {
        mark = launch(program, &shapes[1]);
    }
    if (mark == FROM_BOTH) { // the new code arrived in the middle of that launch
        mark = launch(program, &shapes[1]);
    }
    expect_mark("the last launch", mark,
                found_llvm || native_compiles_quickly() ? FROM_IR : FROM_NATIVE_CODE);
    clReleaseProgram(program);
}

static void run(Arena *arena, void *mode)
{
    BinaryContents ir = compile(arena, getenv("TEST_TARGET"), FROM_IR);
    BinaryContents native = compile(arena, getenv("TEST_TARGET"), FROM_NATIVE_CODE);
    Text binary = join(arena, ir, native);
    if (strcmp(mode, "interpreted") == 0) {
        expect("a sound binary", binary, NULL, FROM_IR);
    } else if (may_have_llvm) {
        check_specializing(binary);
    } else {
        expect("a sound binary", binary, NULL, FROM_NATIVE_CODE);
        expect("one that the program gave back", read_back(arena, binary), NULL, FROM_NATIVE_CODE);
        check_fallbacks(arena, ir, native);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2 || !getenv("TEST_TARGET")) {
        return EXIT_FAILURE;
    }
    may_have_llvm = strcmp(argv[1], "specialized") == 0;
    if (clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
        return EXIT_SKIPPED;
    }
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    Arena *arena = arena_create();
    if (arena_guard(arena, run, argv[1]) != ARENA_OK) {
        printf("FAILED: %s\n", arena_failure_reason(arena));
        failures++;
    }
    arena_destroy(arena);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return failures > 0;
}
