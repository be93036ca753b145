// AArch64's page relocation at distances that only an object of over a megabyte would need. The
// expected words are an assembler's.
#include <stdio.h>

#include "devices/cpu/native/relocate.h"
#include "support/util.h"

enum {
    PAGE_RELOCATION = 275,
    REFUSED = 0,
};

#define ADRP_X3 0x90000003

static const struct {
    int64_t pages;
    uint32_t word;
} cases[] = {
    {1, 0x10008003},       // adr x3, .+0x1000
    {-256, 0x10800003},    // adr x3, .-0x100000
    {256, 0x90000803},     // adrp x3, .+0x100000
    {-257, 0xF0FFF7E3},    // adrp x3, .-0x101000
    {0xFFFFF, 0xF07FFFE3}, // adrp x3, .+0xfffff000
    {0x100000, REFUSED},
};

int main(void)
{
    static _Alignas(4096) uint32_t word;
    int status = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        word = ADRP_X3;
        uintptr_t target = (uintptr_t)&word + (uintptr_t)(cases[i].pages * 4096) + 0x123;
        bool fits = relocate(PAGE_RELOCATION, (uint8_t *)&word, sizeof word, target);
        if ((fits ? word : REFUSED) != cases[i].word) {
            printf("FAILED: case %zu gave %08x\n", i, word);
            status = 1;
        }
    }
    static _Alignas(4096) uint32_t page[1024];
    for (size_t i = COUNT_OF(page) - 3; i < COUNT_OF(page); i++) {
        bool fits = relocate(PAGE_RELOCATION, (uint8_t *)&page[i], 4, (uintptr_t)page + (2 << 20));
        if (fits != (i < COUNT_OF(page) - 2)) {
            printf("FAILED: erratum 843419 forbids an ADRP in just the last two words of a page\n");
            status = 1;
        }
    }
    return status;
}
