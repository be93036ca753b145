// What the front end makes printf of; compiler/printf_format.h describes the buffer. Positions and
// sizes are in words.

// Where the record's items go, or 0 if it does not fit.
uint __printf_reserve(uint size, uint first, uint capacity)
{
    global uint *words = (global uint *)__ir_printf_buffer();
    uint start = __ir_atomic_add(words, size);
    if (start + size <= capacity) {
        words[first + start] = size;
        return first + start + 1;
    }
    // The count must not wrap, however many calls follow.
    __ir_atomic_umin(words, capacity);
    __ir_atomic_or(words + 1, 1u);
    if (start < capacity) {
        words[first + start] = 0;
    }
    return 0;
}

uint __printf_put(uint position, uint word)
{
    ((global uint *)__ir_printf_buffer())[position] = word;
    return position + 1;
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
    for (uint end = position + size; position < end;) {
        uint word = 0;
        for (uint shift = 0; shift < 32; shift += 8) {
            uint byte = (uchar)string[index];
            word |= byte << shift;
            index += byte != 0;
        }
        position = __printf_put(position, word);
    }
    return position;
}
