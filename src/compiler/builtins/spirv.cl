// What SPIR-V has and OpenCL C lacks. Only the SPIR-V front end calls these.

// A remainder with the divisor's sign.
#pragma each T in REAL
$T __floored_remainder($T x, $T y)
{
    $T rest = fmod(x, y);
    return copysign((rest != 0) & ((rest < 0) != (y < 0)) ? rest + y : rest, y);
}

bool __is_signed_format(int channel_type)
{
    return (channel_type >= CLK_SIGNED_INT8) & (channel_type <= CLK_SIGNED_INT32);
}

// For a variable of the work-group that has an initial value.
void __initialize_local(local uchar *bytes, constant uchar *value, uint size)
{
    for (uint i = get_local_linear_id(); i < size; i += __group_items()) {
        bytes[i] = value[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Memory semantics are a set of flags: one order, and the kinds of memory that it applies to.
#define SEMANTICS_ACQUIRE 0x2
#define SEMANTICS_RELEASE 0x4
#define SEMANTICS_ACQUIRE_RELEASE 0x8
#define SEMANTICS_SEQUENTIAL 0x10
#define SEMANTICS_LOCAL 0x100
#define SEMANTICS_GLOBAL 0x200
#define SEMANTICS_IMAGE 0x800

memory_order __order_of(uint semantics)
{
    return semantics & SEMANTICS_SEQUENTIAL        ? memory_order_seq_cst
           : semantics & SEMANTICS_ACQUIRE_RELEASE ? memory_order_acq_rel
           : semantics & SEMANTICS_RELEASE         ? memory_order_release
           : semantics & SEMANTICS_ACQUIRE         ? memory_order_acquire
                                                   : memory_order_relaxed;
}

uint __fences_of(uint semantics)
{
    return (semantics & SEMANTICS_LOCAL ? CLK_LOCAL_MEM_FENCE : 0) |
           (semantics & SEMANTICS_GLOBAL ? CLK_GLOBAL_MEM_FENCE : 0) |
           (semantics & SEMANTICS_IMAGE ? CLK_IMAGE_MEM_FENCE : 0);
}

// SPIR-V numbers scopes from the widest.
memory_scope __scope_of(uint scope)
{
    return scope == 0   ? memory_scope_all_devices
           : scope == 1 ? memory_scope_device
           : scope == 2 ? memory_scope_work_group
           : scope == 3 ? memory_scope_sub_group
                        : memory_scope_work_item;
}

// Some translators write OpenCL C's mem_fence without an order, so that is not looked at.
void __memory_barrier(uint semantics)
{
    mem_fence(__fences_of(semantics));
}

// Gives the old value, and not whether it was the expected one.
#pragma each T in uint ulong, S in SHARED_SPACE
$T __atomic_exchange_if(volatile $S atomic_$T *object, $T expected, $T value, memory_order order,
                        memory_scope scope)
{
    atomic_compare_exchange_strong_explicit(object, &expected, value, order, order, scope);
    return expected;
}

#define FLOAT_UPDATE_add old + value
#define FLOAT_UPDATE_min fmin(old, value)
#define FLOAT_UPDATE_max fmax(old, value)

#pragma each F in add min max, T in REAL, S in SHARED_SPACE
$T __atomic_float_$F(volatile $S atomic_$T *object, $T value, memory_order order,
                     memory_scope scope)
{
    volatile $S $uT *bits = (volatile $S $uT *)object;
    __release(FENCES_OF_$S, order);
    $uT seen = __ir_atomic_load(bits, 0);
    $uT expected;
    do {
        expected = seen;
        $T old = as_$T(expected);
        seen = __ir_atomic_compare_exchange(bits, expected, as_$uT(FLOAT_UPDATE_$F));
    } while (seen != expected);
    __acquire(FENCES_OF_$S, order);
    return as_$T(seen);
}
