// libFuzzer's changes to bytes rarely leave a program that compiles, so most of the time this
// changes whole words, operators and lines instead, and the passes get their share of the inputs.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "support/util.h"

// NOLINTBEGIN(readability-identifier-naming)
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t capacity, unsigned seed);
// NOLINTEND(readability-identifier-naming)

// Words that can often stand for each other. Each has a space on both sides.
static const char *const families[] = {
    (" bool char uchar short ushort int uint long ulong half float double size_t void char3 uchar4 "
     "short8 int2 int4 uint16 long2 float2 float3 float4 double2 atomic_int event_t sampler_t "),
    " global local constant private generic const volatile static extern typedef restrict ",
    " + - * / % << >> & | ^ && || < <= > == != , ",
    " = += -= *= /= %= <<= >>= &= |= ^= ",
    (" 0 1 2 3 4 7 8 16 31 32 63 64 255 256 4096 65536 0x7fffffff 0x80000000 0xffffffffu -1 "
     "0x8000000000000000 0.5f 1e38f 1e308 get_local_id(0) get_global_id(1) get_local_size(0) "),
    " if while switch ",
    " break continue return barrier(3) ",
    " struct union enum ",
    " get_global_id get_local_id get_group_id get_global_size get_local_size abs clz popcount ",
    " min max mul_hi rotate add_sat hadd fmin pow atomic_add atomic_xchg vload2 vload3 vload4 ",
    " x y w s0 s7 xy xyz lo hi even ",
    " CL1.1 CL1.2 CL2.0 CL3.0 ",
};

typedef struct Piece {
    const uint8_t *start;
    size_t length;
} Piece;

// Whether a character goes on with the piece that `first` is part of.
typedef bool Joins(int first, int other);

static bool is_in_word(int character)
{
    return isalnum(character) || character == '_';
}

static bool is_in_operator(int character)
{
    return character && strchr("+-*/%<>&|^=!", character);
}

static bool joins_token(int first, int other)
{
    return is_in_word(first) ? is_in_word(other) : is_in_operator(first) && is_in_operator(other);
}

static bool joins_line(int first, int other)
{
    return first != '\n' && other != '\n';
}

static Piece pick_piece(Piece text, Joins *joins, unsigned *seed)
{
    size_t start = (size_t)rand_r(seed) % text.length;
    while (start + 1 < text.length && isspace(text.start[start])) {
        start++;
    }
    int first = text.start[start];
    size_t end = start + 1;
    while (start > 0 && joins(first, text.start[start - 1])) {
        start--;
    }
    while (end < text.length && joins(first, text.start[end])) {
        end++;
    }
    return (Piece){text.start + start, end - start};
}

static bool joins_member(int first, int other)
{
    return first != ' ' && other != ' ';
}

// Another of the token's family or, if it has none, another token of the text.
static Piece pick_substitute(Piece text, Piece token, unsigned *seed)
{
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        Piece family = {(const uint8_t *)families[i], strlen(families[i])};
        for (size_t at = 1; at + token.length < family.length; at++) {
            if (family.start[at - 1] == ' ' && family.start[at + token.length] == ' ' &&
                memcmp(family.start + at, token.start, token.length) == 0) {
                return pick_piece(family, joins_member, seed);
            }
        }
    }
    return pick_piece(text, joins_token, seed);
}

// Returns the new size. `with` may be part of the text.
static size_t replace(uint8_t *data, size_t size, size_t capacity, Piece old, Piece with)
{
    uint8_t copy[256];
    if (with.length > sizeof copy || size - old.length + with.length > capacity) {
        return size;
    }
    memcpy(copy, with.start, with.length);
    size_t at = (size_t)(old.start - data);
    memmove(data + at + with.length, data + at + old.length, size - at - old.length);
    memcpy(data + at, copy, with.length);
    return size - old.length + with.length;
}

static size_t insert_line(uint8_t *data, size_t size, size_t capacity, Piece donor, unsigned *seed)
{
    Piece place = {pick_piece((Piece){data, size}, joins_line, seed).start, 0};
    return replace(data, size, capacity, place, pick_piece(donor, joins_line, seed));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    Piece text = {data, size};
    int choice = rand_r(&seed) % 10;
    if (size == 0 || choice < 2) {
        return LLVMFuzzerMutate(data, size, capacity);
    }
    if (choice < 4) {
        return insert_line(data, size, capacity, text, &seed);
    }
    if (choice < 5) {
        return replace(data, size, capacity, pick_piece(text, joins_line, &seed), (Piece){data, 0});
    }
    Piece token = pick_piece(text, joins_token, &seed);
    return replace(data, size, capacity, token, pick_substitute(text, token, &seed));
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t capacity, unsigned seed)
{
    size = MIN(size, capacity);
    memcpy(out, data, size);
    bool has_lines = size > 0 && other_size > 0;
    return has_lines ? insert_line(out, size, capacity, (Piece){other, other_size}, &seed) : size;
}
