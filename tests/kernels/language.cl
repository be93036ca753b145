// Corners of the language that lowering must get right.

// test swizzles: global 1
//   value int 1
//   out int 3 9 1 7  13 12 1 7  -1 0 0 -1  5 2 3 5  0x04030201 2 3 -1
kernel void swizzles(int one, global int4 *out)
{
    int4 v = (int4)(one, 2, 3, 4);
    v.zx = v.xz;
    v.odd.yx = (int2)(7, 9);
    out[0] = v;
    v.wzyx[one + 1] += 3;
    v.x += 10;
    out[1] = v;
    out[2] = v > (int4)(12, 12, 1, 0);
    out[3] = out[2] ? 5 : (int4)(1, 2, 3, 4);
    uchar4 bytes = (uchar4)(one, 2, 3, 4);
    out[4] = (int4)(as_int(bytes), as_uchar8((ulong)as_uint(bytes)).s1, (bytes + bytes)[one] - 1,
                    ((int2)(bool)one).y);
}

// test updates: global 1
//   value int 200
//   out int 144 -56 1 0 7 13 3 400 1
int bump(int *x)
{
    return *x += 5, 1;
}

kernel void updates(int n, global int *out)
{
    uchar small = n;
    small += small;
    *out++ = small;
    *out++ = (char)n;
    bool flag = n;
    flag++;
    *out++ = flag;
    *out++ = flag -= 1;
    int x = 1;
    x += bump(&x);
    *out++ = x;
    x *= 1.9f;
    *out++ = x;
    int values[] = {1, 2, 3}, *p = values;
    p += 2;
    *out++ = *p--;
    *out++ = n << 33;
    *out++ = p - values;
}

// test switches: global 7
//   out int 1011 1010 100 7 1100 1100 100
//   out int 1 3 6 10 15 21 28
kernel void switches(global int *plain, global int *duff)
{
    int i = get_global_id(0), x = 0;
    switch (i) {
    case 0:
        x += 1;
    case 1: {
        x += 1010;
        break;
    }
    case 4 ... 5:
        x += 1000;
    default:
        x += 100;
        if (i != 3) {
            break;
        }
    case 3:
        x = 7;
    }
    plain[i] = x;

    int left = i + 1, sum = 0;
    switch (left % 3) {
        do {
        case 0:
            sum += left--;
        case 2:
            sum += left--;
        case 1:
            sum += left--;
        } while (left > 0);
    }
    duff[i] = sum;
}

#define STEP(n)                                                                                    \
    if (i == n)                                                                                    \
        x = 2 * n;                                                                                 \
    else
#define STEPS(n)                                                                                   \
    STEP(n##0)                                                                                     \
    STEP(n##1) STEP(n##2) STEP(n##3) STEP(n##4) STEP(n##5) STEP(n##6) STEP(n##7) STEP(n##8)        \
        STEP(n##9)
#define PICK(n) i < n ? n:
#define PICKS(n)                                                                                   \
    PICK(n##1)                                                                                     \
    PICK(n##2) PICK(n##3) PICK(n##4) PICK(n##5) PICK(n##6) PICK(n##7) PICK(n##8) PICK(n##9)

// test ladders: global 42
//   out int {2 * i}*40 -1 -1
//   out int {i % 10 == 9 ? i + 2 : i + 1}*39 0 0 0
kernel void ladders(global int *ifs, global int *choices)
{
    int i = get_global_id(0), x;
    STEPS() STEPS(1) STEPS(2) STEPS(3) x = -1;
    ifs[i] = x;
    choices[i] = PICKS() PICKS(1) PICKS(2) PICKS(3) 0;
}

typedef struct {
    int id;
    union {
        short halves[2];
        int whole;
    };
    float2 at;
} Item;
typedef struct {
    Item items[40];
} Crate;
typedef struct __attribute__((packed)) {
    char tag;
    int value;
    short rest[2];
} Packed;

Item swapped(Item item)
{
    item.at = item.at.yx;
    return item;
}

// test aggregates: global 1
//   value uchar 7 1 2 0 0 3 0 4 0
//   value int 1
//   out int 5 0x20001 4 3 0 9 0 6 7 513 4
kernel void aggregates(Packed packed, int one, global int *out)
{
    Crate crate = {{[1] = {5, {{1, 2}}, (float2)(3, 4)}, 9, [3].id = 8, [3] = {.whole = 6}}};
    Crate copy = crate;
    Item item = one ? swapped(copy.items[one]) : (Item){0};
    int results[] = {item.id,
                     item.whole,
                     item.at.x,
                     copy.items[1].at.x,
                     copy.items[39 * one].id,
                     copy.items[2].id,
                     copy.items[3].id,
                     copy.items[3].halves[one - 1],
                     packed.tag,
                     packed.value,
                     packed.rest[one]};
    for (int i = 0; i < 11; i++) {
        out[i] = results[i];
    }
}

typedef struct link {
    constant struct link *next;
    constant char *name;
} Link;
constant Link links[] = {{&links[2], "ab"}, {links}, {links + 1, &"xef"[1]}, [1] = {0, "cd"}};

// test tables: global 3
//   out int 97 101 99
//   out int 2 17 41
kernel void tables(global int *letters, global int *primes)
{
    int i = get_global_id(0);
    constant Link *link = links;
    for (int step = 0; step < i; step++) {
        link = link->next;
    }
    letters[i] = *link->name;
    const int table[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};
    primes[i] = table[6 * i];
}

// test uncontracted: global 1
//   value float 0x1.001p0
//   out float 0
kernel void uncontracted(float x, global float *out)
{
#pragma OPENCL FP_CONTRACT OFF
    *out = x * x - 0x1.002p0f;
}

// The `if` has two results, and one of them turns into a truth value and then into a choice.
// test jump_into_arm: global 4
//   value int 0
//   in  uint 0 2 0xfffc 5
//   out uint 0 0 1 0
kernel void jump_into_arm(int n, global const uint *in, global uint *out)
{
    uint u = in[get_global_id(0)];
    uint sum = 0;
    if (n > 7 || (u & 2) || (u & 2)) {
        goto inside;
    }
    if (1 > (short)(1u + (uint)(short)u)) {
        sum = sum * 3 + 1;
    inside:;
    }
    out[get_global_id(0)] = sum;
}
