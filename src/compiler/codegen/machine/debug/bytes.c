#include "compiler/codegen/machine/debug/bytes.h"

#include <string.h>

void put_number(Text *out, uint64_t value, unsigned size)
{
    for (unsigned done = 0; done < size; done += sizeof value) {
        uint8_t bytes[sizeof value];
        for (unsigned i = 0; i < sizeof value; i++, value >>= 8) {
            bytes[i] = (uint8_t)value;
        }
        text_append_bytes(out, bytes, size - done < sizeof bytes ? size - done : sizeof bytes);
    }
}

void set_number(Text *out, size_t offset, uint64_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++, value >>= 8) {
        out->data[offset + i] = (char)value;
    }
}

void put_uleb(Text *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) {
        put_number(out, value | 0x80, 1);
    }
    put_number(out, value, 1);
}

void put_sleb(Text *out, int64_t value)
{
    for (; value < -0x40 || value >= 0x40; value >>= 7) {
        put_number(out, (uint64_t)value | 0x80, 1);
    }
    put_number(out, (uint64_t)value & 0x7F, 1);
}

uint32_t put_string(Text *out, const char *string)
{
    uint32_t offset = (uint32_t)out->length;
    text_append_bytes(out, string, strlen(string) + 1);
    return offset;
}
