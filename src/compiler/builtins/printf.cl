// What the front end makes printf of; compiler/printf_format.h describes the buffer. Positions and
// sizes are in words.

// Where a record's items go, or 0 if they do not fit. The other functions then store nothing.
uint __printf_reserve(uint item_size, uint first, uint capacity)
{
    global uint *words = (global uint *)__ir_printf_buffer();
    uint size = item_size + 1;
    uint start = __ir_atomic_add(words, size);
    bool fits = start + size <= capacity;
    if (start < capacity) {
        words[first + start] = fits ? size : 0;
    }
    if (!fits) {
        __ir_atomic_umin(words, capacity + 1); // it must not wrap, however many calls follow
    }
    return fits ? first + start + 1 : 0;
}

// Shader compilers are slow over many stores, so one serves all the words. They cannot unroll the
// loop, whose count they do not know.
uint __printf_put(uint position, uint16 words, uint count)
{
    count = position ? count : 0;
    __attribute__((opencl_unroll_hint(1))) for (uint i = 0; i < count; i++) {
        uint8 eight = i & 8 ? words.hi : words.lo;
        uint4 four = i & 4 ? eight.hi : eight.lo;
        uint2 two = i & 2 ? four.hi : four.lo;
        ((global uint *)__ir_printf_buffer())[position + i] = i & 1 ? two.hi : two.lo;
    }
    return position + count;
}

#pragma each S in ANY_SPACE
uint __printf_string_size(const $S char *string)
{
    uint length = 0;
    while (string[length]) {
        length++;
    }
    return length / 4 + 1;
}

#pragma each S in ANY_SPACE
uint __printf_put_string(uint position, const $S char *string, uint size)
{
    uint index = 0;
    for (uint end = position ? position + size : 0; position < end; position++) {
        uint word = 0;
        for (uint shift = 0; shift < 32; shift += 8) {
            uint byte = (uchar)string[index];
            word |= byte << shift;
            index += byte != 0;
        }
        ((global uint *)__ir_printf_buffer())[position] = word;
    }
    return position;
}
