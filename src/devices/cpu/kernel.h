// What the device keeps for a kernel: its variants, and for each the code of either engine.
#pragma once

#include "compiler/analysis/work.h"
#include "devices/cpu/contest.h"
#include "devices/cpu/interpreter/interpreter.h"
#include "devices/cpu/native/precompiled.h"
#include "runtime/variant.h"

typedef enum NativeState {
    NATIVE_CODE_UNASKED,
    NATIVE_CODE_AWAITED,
    NATIVE_CODE_READY,
    NATIVE_CODE_NEVER,
} NativeState;

typedef struct KernelCode {
    const DeviceKernel *kernel;
    Variant variant;

    // For the interpreter; each is made when a launch first needs it.
    Arena *arena;
    IrFunction *function;
    GroupUse group_use;
    WorkModel work;
    const InterpreterProgram *programs[2]; // by whether they span rows

    // Until there is native code for just this variant, it runs on this, or else the interpreter.
    const NativeEntry *precompiled;
    double provisional_nanoseconds; // spent so, on all threads together

    NativeState native_state;
    NativeCode *native;
    Contest contest; // once the native code is ready, its leader runs

    double item_nanoseconds; // what a work-item cost lately; 0 if unknown
    unsigned untimed_launches;
} KernelCode;

typedef struct CpuKernel {
    bool has_loop;
    bool flushes_denormals;
    bool sees_groups; // their ids, their sizes, barriers or local memory
    size_t chosen_for[3];
    size_t chosen_size[3];
    VariantPolicy policy;
    VariantTable variants;
    PrecompiledKernel precompiled;
} CpuKernel;

// Fills in what the kernel's code shows. False when memory runs out.
bool cpu_kernel_survey(CpuKernel *facts, const DeviceKernel *kernel);

// These two give NULL when memory runs out.
CpuKernel *cpu_kernel_of(DeviceKernel *kernel);
KernelCode *cpu_kernel_code(CpuKernel *kernel, const Launch *launch, const size_t local_size[3]);

void cpu_kernel_forget(DeviceKernel *kernel);

cl_int kernel_code_program(KernelCode *code, const GroupContext *launch,
                           const InterpreterProgram **program, DeviceError *error);

// Waits for native code if the launch looks longer than compiling would take.
void kernel_code_anticipate(KernelCode *code, const GroupContext *range, const Launch *launch);

// Counts time spent without the variant's own native code, asks for that once it is worth it, and
// looks whether it has come.
void kernel_code_spend(KernelCode *code, double nanoseconds);

// The best so far, or NULL. It stays valid, and unchanged, for as long as `code` lives.
const NativeEntry *kernel_code_native(const KernelCode *code);
