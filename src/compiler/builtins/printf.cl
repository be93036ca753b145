// What the front end makes printf of; compiler/printf_format.h describes the buffer. Positions and
// sizes are in words.

// Where a record's items go, or 0 if they do not fit. They start at a multiple of 4, so that a GPU
// stores four words at once: shader compilers are slow over many stores.
uint __printf_reserve(uint item_size, uint first, uint capacity)
{
    global uint *words = (global uint *)__ir_printf_buffer();
    uint size = item_size + 4;
    uint start = __ir_atomic_add(words, size);
    bool fits = start + size <= capacity;
    if (start < capacity) {
        words[first + start] = fits ? size | (~start & 3) << 30 : 0;
    }
    if (!fits) {
        __ir_atomic_umin(words, capacity + 1); // it must not wrap, however many calls follow
    }
    return fits ? (first + start + 4) & ~3u : 0;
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
