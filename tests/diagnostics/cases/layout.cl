// Layouts that pragmas and attributes ask for. Clang checks the same assertions.
#define IS(condition) _Static_assert(condition, "")
#define AT(type, member) __builtin_offsetof(type, member)
#define RECORD_HAS(size) IS(sizeof(struct { char c; long l; }) == size)

#pragma pack(2)
RECORD_HAS(10);
#pragma pack()
RECORD_HAS(16);
#define FOUR 4
#define PACKED(declaration) _Pragma("pack(push, 1)") declaration; _Pragma("pack(pop)")
PACKED(struct tight { char c; float4 v; })
IS(sizeof(struct tight) == 17 && _Alignof(struct tight) == 1);
#pragma pack(push, outer, FOUR)
#pragma pack(push)
RECORD_HAS(12);
#pragma pack(push, 1)
#pragma pack(pop, no_such_label)
RECORD_HAS(9);
#pragma pack(pop, 2)
RECORD_HAS(10);
#pragma pack(show)              // warning: packed to 2
#pragma pack(pop, outer)
RECORD_HAS(16);
#pragma pack(pop)               // warning: nothing to pop
#pragma pack(3)                 // warning: not 1, 2, 4, 8 or 16
#pragma pack(push, 1, label)    // warning: ignoring
#pragma pack 1                  // warning: ignoring
RECORD_HAS(16);

#pragma pack(push, 2)
struct member_aligned { char c; int i __attribute__((aligned(8))); };
struct __attribute__((aligned(16))) whole_aligned { char c; long l; };
struct holder { char c; struct whole_aligned inner; union { char d; int i; }; };
#pragma pack(pop)
IS(AT(struct member_aligned, i) == 2 && sizeof(struct member_aligned) == 6);
IS(AT(struct whole_aligned, l) == 2 && sizeof(struct whole_aligned) == 16);
IS(AT(struct holder, inner) == 2 && AT(struct holder, i) == 18 && _Alignof(struct holder) == 2);
IS(__alignof__(((struct holder *)0)->i) == 2);

struct interrupted {
    char c;
#pragma pack(1)
    int i;
    struct nested { char c; int i; } nested;
};
#pragma pack(0)
IS(sizeof(struct interrupted) == 16 && sizeof(struct nested) == 5);

#pragma options align=packed
RECORD_HAS(9);
#pragma align=natural
RECORD_HAS(16);
#pragma options align=reset
RECORD_HAS(9);
#pragma options align=reset
#pragma options align=mac68k    // error: not supported

typedef int loose_int __attribute__((aligned(1)));
typedef long strict_long __attribute__((aligned(16)));
IS(sizeof(struct { char c; loose_int i; }) == 5 && sizeof(struct { char c; strict_long l; }) == 32);
IS(sizeof(struct __attribute__((packed)) { char c; strict_long l; }) == 9);
IS(sizeof(struct __attribute__((packed)) { char c; _Alignas(4) short s; _Alignas(0) int i; }) == 12);
IS(sizeof(struct __attribute__((ms_struct)) { char c; loose_int i; }) == 8);
#pragma ms_struct on
IS(sizeof(struct { char c; loose_int i; }) == 8);
#pragma ms_struct off

struct __attribute__((packed)) announced;
struct announced { char c; int i; };
IS(sizeof(struct announced) == 5);
constant int placed __attribute__((aligned(64))) = 1;
IS(__alignof__(placed) == 64);

enum __attribute__((packed)) small { SMALL = 255 };
enum __attribute__((mode(HI))) in_mode { IN_MODE };
enum __attribute__((aligned(8))) spaced { SPACED };
enum fixed : char { FIXED };
enum large { LARGEST = 0xffffffffffffffffUL, ONE = 1 };
enum mixed { NEGATIVE = -1, ABOVE_INT = 0x80000000 };
IS(sizeof(enum small) == 1 && sizeof(enum in_mode) == 2 && _Alignof(enum spaced) == 8);
IS((enum in_mode)-1 < 0 && sizeof(FIXED) == 1);
IS(sizeof(enum large) == 8 && LARGEST > 0 && sizeof(ONE) == 4);
IS(sizeof(NEGATIVE) == 4 && sizeof(ABOVE_INT) == 8);

typedef unsigned byte __attribute__((mode(QI)));
typedef int widest __attribute__((__mode__(__TI__)));
typedef float precise __attribute__((mode(DF)));
typedef short four_shorts __attribute__((vector_size(8)));
IS((byte)-1 == 255 && sizeof(widest) == 16 && sizeof(precise) == 8 && sizeof(four_shorts) == 8);
typedef float wrong_mode __attribute__((mode(SI)));     // error: does not suit
typedef int wrong_size __attribute__((vector_size(6))); // error: a multiple

#pragma clang attribute push(__attribute__((overloadable)), apply_to = function)
int twice(int x);
float twice(float x);
#pragma clang attribute pop
int once(int x);
float once(float x);            // error: declared before

void leading(void)
{
    __attribute__((vector_size(16))) int v;
    IS(sizeof v == 16);
}
