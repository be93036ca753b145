// The bytes of a file that may be compressed, or be one of several in an archive.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// What to take from an archive. SuiteSparse's hold NAME/NAME.mtx, and may hold NAME/NAME_b.mtx.
typedef enum Member {
    MEMBER_MATRIX,
    MEMBER_RIGHT_HAND_SIDE,
} Member;

typedef struct Input {
    struct gzFile_s *file;
    struct archive *archive;
    char problem[256]; // empty unless opening or reading has failed
    size_t next;
    size_t end;
    unsigned char bytes[1 << 16];
    unsigned char packed[1 << 16];
} Input;

// Close the input even if opening it failed.
bool input_open(Input *input, const char *path, Member member);
void input_close(Input *input);

bool input_refill(Input *input);

// The next byte, which stays unread; or -1 at the end, and after a problem.
static inline int input_peek(Input *input)
{
    return input->next < input->end || input_refill(input) ? input->bytes[input->next] : -1;
}

static inline int input_take(Input *input)
{
    int byte = input_peek(input);
    input->next += byte != -1;
    return byte;
}
