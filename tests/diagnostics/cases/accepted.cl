// What must build without a word, and constant expressions with their values.
#define SAME(a, b) _Static_assert((a) == (b), #a)
SAME(-7 / 2 * 10 + -7 % 2, -31);
SAME(-1 < 1u, 0);
SAME((uchar)300 + (char)200, -12);
SAME(sizeof(0x80000000) + sizeof(2147483648) + sizeof('a'), 16);
SAME(sizeof(float3) + vec_step(float3) + __alignof__(long2), 36);
SAME(1 ? 2 : 1 / 1, 2);
SAME((int)2.9f + (bool)0.5f, 3);

typedef unsigned int uint;
typedef float Wide __attribute__((ext_vector_type(8)));
typedef struct __attribute__((packed)) { char c; int i; } Packed;
typedef struct { char c; int i __attribute__((aligned(16))); } Aligned;
typedef struct node { constant struct node *next; union { int i; struct { short a, b; }; }; } Node;
enum __attribute__((packed)) tiny { SMALL = 200 };
enum sign { BELOW = -1, ZERO, };
SAME(sizeof(Packed) + sizeof(Aligned) + sizeof(Wide) + sizeof(enum tiny), 70);
SAME(__builtin_offsetof(Node, b), sizeof(void *) + 2);
SAME(_Generic(1.0f + 1L, float: 1, default: 2), 1);

extern constant struct unseen opaque;
extern constant Node first;
constant Node second = {&first, .b = 2}, first = {0, {1}};
constant char *constant names[] = {"one", "two" "three", [4] = &"four"[1]};
constant float4 corners[] = {(float4)(1, 2, 3, 4) * 2.0f, {1, 2, 3, 4}, 5};
constant int grid[][2] = {1, 2, 3};
constant size_t where = (size_t) & ((Node *)0)->b;
constant float limits[] = {INFINITY, -MAXFLOAT, M_PI_F / 2};
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST;
SAME(sizeof names / sizeof *names + sizeof grid + sizeof corners, 69);

static inline int (twice)(int x) { return 2 * x; }
inline int first_of(const int a[static 2], int (*rows)[2]) { return a[0] + rows[1][0]; }
typedef struct { int x; } Left;
typedef struct { int x; } Right;
__attribute__((overloadable)) int side(Left left) { return 0; }
__attribute__((overloadable)) int side(Right right) { return side((Left){0}); }
void nothing() { return (void)0; }

kernel __attribute__((vec_type_hint(float4))) void callee(global int *restrict out) { *out = 1; }

kernel void caller(global int *out, read_only image2d_t in, write_only image2d_t picture, Packed p)
{
    SAME(sizeof(image2d_t) & (sizeof(image2d_t) - 1), 0);
    const int length = 4;
    local int shared[length];
    int uint = 1, Node = 2, min = 3, pair[2] = {1}, rows[2][2] = {0};
    __typeof__(uint) copy = ({ int t = Node; t + min; });
    event_t events[2] = {0, async_work_group_copy(shared, out, length, 0)};
    wait_group_events(1, events + 1);
    const sampler_t own = CLK_ADDRESS_CLAMP;
    write_imagef(picture, (int2)0, read_imagef(in, nearest, (int2)0) + read_imagef(in, own, (int2)1));
#pragma unroll length
    for (int i = 0, j = 1; i < length; i++, j++) {
        out[i] = twice(j) + 1[out] + first_of(pair, rows) + (int[]){1, 2}[j] + __func__[0];
    }
    __attribute__((opencl_unroll_hint(2))) while (__builtin_expect(copy--, 1)) {
        out += names[copy][0] + second.next->i + p.i + !out + (out && 1.0f);
    }
    callee(out);
}
