// The atomic types and functions of OpenCL C 2.0.
//
// Every function is one `atomic` op, even a load or a store. On the CPU that op is sequentially
// consistent by itself. Elsewhere it is relaxed, and gets a fence before it to release and one
// after it to acquire; since every access is then a read-modify-write, both together are
// sequentially consistent. Every scope is served as the widest.

#define ATOMIC_VALUE ATOMIC_TYPE REAL

// Being structs, these take no operators.
#pragma each T in ATOMIC_VALUE
typedef struct {
    $T __value;
} atomic_$T;

typedef atomic_int atomic_flag;

#define SIGNED_ATOMIC _Generic((intptr_t)0, int: *(atomic_int *)0, long: *(atomic_long *)0)
#define UNSIGNED_ATOMIC _Generic((size_t)0, uint: *(atomic_uint *)0, ulong: *(atomic_ulong *)0)

#pragma each T in intptr_t ptrdiff_t
typedef typeof(SIGNED_ATOMIC) atomic_$T;

#pragma each T in uintptr_t size_t
typedef typeof(UNSIGNED_ATOMIC) atomic_$T;

#pragma each T in order scope
typedef int memory_$T;

// The values are Clang's.
enum { memory_order_relaxed = 0 };
enum { memory_order_acquire = 2 };
enum { memory_order_release = 3 };
enum { memory_order_acq_rel = 4 };
enum { memory_order_seq_cst = 5 };
enum { memory_scope_work_item = 0 };
enum { memory_scope_work_group = 1 };
enum { memory_scope_device = 2 };
enum { memory_scope_all_svm_devices = 3 };
enum { memory_scope_all_devices = 3 };
enum { memory_scope_sub_group = 4 };

void atomic_work_item_fence(uint flags, memory_order order, memory_scope scope)
{
    if (order != memory_order_relaxed) {
        mem_fence(flags);
    }
}

void __fence_beyond_group(uint flags, memory_scope scope)
{
    bool is_wide = scope == memory_scope_device || scope == memory_scope_all_devices;
    if (flags > LOCAL_FENCE && is_wide) {
        __ir_fence(ALL_FENCES);
    }
}

void work_group_barrier(uint flags, memory_scope scope)
{
    __fence_beyond_group(flags, scope);
    barrier(flags);
    __fence_beyond_group(flags, scope);
}

void sub_group_barrier(uint flags, memory_scope scope)
{
    __fence_beyond_group(flags, scope);
    sub_group_barrier(flags);
    __fence_beyond_group(flags, scope);
}

void __release(uint flags, memory_order order)
{
    if (__ir_trait_relaxed_atomics() && order >= memory_order_release) {
        mem_fence(flags);
    }
}

void __acquire(uint flags, memory_order order)
{
    if (__ir_trait_relaxed_atomics() && order >= memory_order_acquire &&
        order != memory_order_release) {
        mem_fence(flags);
    }
}

#define FENCES_OF_global ALL_FENCES
#define FENCES_OF_local LOCAL_FENCE
#define FENCES_OF___generic ALL_FENCES

#pragma each T in ATOMIC_VALUE, S in SHARED_SPACE
void atomic_init(volatile $S atomic_$T *object, $T value)
{
    *($S $T *)object = value;
}

// Each function in full. Floats are moved and compared as their bits.

#pragma each T in ATOMIC_VALUE, S in SHARED_SPACE
$T atomic_load_explicit(const volatile $S atomic_$T *object, memory_order order, memory_scope scope)
{
    __release(FENCES_OF_$S, order);
    $uT old = __ir_atomic_load((volatile $S $uT *)object, 0);
    __acquire(FENCES_OF_$S, order);
    return as_$T(old);
}

#pragma each T in ATOMIC_VALUE, S in SHARED_SPACE
$T atomic_exchange_explicit(volatile $S atomic_$T *object, $T value, memory_order order,
                            memory_scope scope)
{
    __release(FENCES_OF_$S, order);
    $uT old = __ir_atomic_exchange((volatile $S $uT *)object, as_$uT(value));
    __acquire(FENCES_OF_$S, order);
    return as_$T(old);
}

#pragma each T in ATOMIC_VALUE, S in SHARED_SPACE
void atomic_store_explicit(volatile $S atomic_$T *object, $T value, memory_order order,
                           memory_scope scope)
{
    atomic_exchange_explicit(object, value, order, scope);
}

#define FETCH_KEY add sub and or xor min max
#define STRENGTH strong weak

#pragma each F in FETCH_KEY, T in ATOMIC_TYPE, S in SHARED_SPACE
$T atomic_fetch_$F_explicit(volatile $S atomic_$T *object, $T value, memory_order order,
                            memory_scope scope)
{
    __release(FENCES_OF_$S, order);
    $T old = atomic_$F((volatile $S $T *)object, value);
    __acquire(FENCES_OF_$S, order);
    return old;
}

#pragma each W in STRENGTH, T in ATOMIC_VALUE, S in SHARED_SPACE, E in WRITABLE_SPACE
bool atomic_compare_exchange_$W_explicit(volatile $S atomic_$T *object, $E $T *expected, $T value,
                                         memory_order order, memory_order failure,
                                         memory_scope scope)
{
    $uT wanted = as_$uT(*expected);
    __release(FENCES_OF_$S, order);
    $uT old = __ir_atomic_compare_exchange((volatile $S $uT *)object, wanted, as_$uT(value));
    __acquire(FENCES_OF_$S, failure == memory_order_relaxed ? order : failure);
    if (old != wanted) {
        *expected = as_$T(old);
    }
    return old == wanted;
}

#pragma each S in SHARED_SPACE
bool atomic_flag_test_and_set_explicit(volatile $S atomic_flag *object, memory_order order,
                                       memory_scope scope)
{
    return atomic_exchange_explicit(object, 1, order, scope);
}

#pragma each S in SHARED_SPACE
void atomic_flag_clear_explicit(volatile $S atomic_flag *object, memory_order order,
                                memory_scope scope)
{
    atomic_store_explicit(object, 0, order, scope);
}

// The forms without a scope, and those without an order too.

#define EXPLICIT "" _explicit
#define AND_ORDER
#define AND_ORDER_explicit , memory_order order
#define AND_ORDERS
#define AND_ORDERS_explicit , memory_order order, memory_order failure
#define GIVEN_ORDER memory_order_seq_cst
#define GIVEN_ORDER_explicit order
#define GIVEN_FAILURE memory_order_seq_cst
#define GIVEN_FAILURE_explicit failure

#pragma each X in EXPLICIT, T in ATOMIC_VALUE, S in SHARED_SPACE
$T atomic_load$X(const volatile $S atomic_$T *object AND_ORDER$X)
{
    return atomic_load_explicit(object, GIVEN_ORDER$X, memory_scope_device);
}

#pragma each X in EXPLICIT, T in ATOMIC_VALUE, S in SHARED_SPACE
$T atomic_exchange$X(volatile $S atomic_$T *object, $T value AND_ORDER$X)
{
    return atomic_exchange_explicit(object, value, GIVEN_ORDER$X, memory_scope_device);
}

#pragma each X in EXPLICIT, T in ATOMIC_VALUE, S in SHARED_SPACE
void atomic_store$X(volatile $S atomic_$T *object, $T value AND_ORDER$X)
{
    atomic_store_explicit(object, value, GIVEN_ORDER$X, memory_scope_device);
}

#pragma each F in FETCH_KEY, X in EXPLICIT, T in ATOMIC_TYPE, S in SHARED_SPACE
$T atomic_fetch_$F$X(volatile $S atomic_$T *object, $T value AND_ORDER$X)
{
    return atomic_fetch_$F_explicit(object, value, GIVEN_ORDER$X, memory_scope_device);
}

#pragma each W in STRENGTH, X in EXPLICIT, T in ATOMIC_VALUE, S in SHARED_SPACE, E in WRITABLE_SPACE
bool atomic_compare_exchange_$W$X(volatile $S atomic_$T *object, $E $T *expected,
                                  $T value AND_ORDERS$X)
{
    return atomic_compare_exchange_$W_explicit(object, expected, value, GIVEN_ORDER$X,
                                               GIVEN_FAILURE$X, memory_scope_device);
}

#pragma each X in EXPLICIT, S in SHARED_SPACE
bool atomic_flag_test_and_set$X(volatile $S atomic_flag *object AND_ORDER$X)
{
    return atomic_flag_test_and_set_explicit(object, GIVEN_ORDER$X, memory_scope_device);
}

#pragma each X in EXPLICIT, S in SHARED_SPACE
void atomic_flag_clear$X(volatile $S atomic_flag *object AND_ORDER$X)
{
    atomic_flag_clear_explicit(object, GIVEN_ORDER$X, memory_scope_device);
}
