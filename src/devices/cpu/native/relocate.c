// Relocations of position-independent code in the small model, for x86-64 and Arm. Helpers are
// reached through stubs beside the code, so every distance is short and no offset table is needed.
#include "devices/cpu/native/relocate.h"

#if CAN_RELOCATE

#include <elf.h>
#include <string.h>

static bool fits(int64_t value, unsigned bits)
{
    int64_t limit = (int64_t)1 << (bits - 1);
    return value >= -limit && value < limit;
}

static bool write_bytes(uint8_t *place, size_t room, uint64_t value, size_t size)
{
    if (room < size) {
        return false;
    }
    memcpy(place, &value, size);
    return true;
}

#if defined(__x86_64__)

unsigned relocate_machine(void)
{
    return EM_X86_64;
}

void relocate_write_stub(uint8_t *stub, uintptr_t target)
{
    static const uint8_t jump[] = {0xFF, 0x25, 2, 0, 0, 0, 0x0F, 0x0B}; // jmp *2(%rip); ud2
    memcpy(stub, jump, sizeof jump);
    memcpy(stub + sizeof jump, &target, sizeof target);
}

bool relocate(uint32_t type, uint8_t *place, size_t room, uintptr_t value)
{
    uint64_t distance = value - (uintptr_t)place;
    switch (type) {
    case R_X86_64_64:
        return write_bytes(place, room, value, 8);
    case R_X86_64_PC32:
    case R_X86_64_PLT32:
        return fits((int64_t)distance, 32) && write_bytes(place, room, distance, 4);
    default:
        return false;
    }
}

#elif defined(__aarch64__)

// The ABI's R_AARCH64_ numbers. Android's <elf.h> lacks most.
enum {
    A64_ABS64 = 257,
    A64_PREL32 = 261,
    A64_ADR_PREL_PG_HI21 = 275,
    A64_ADD_ABS_LO12_NC = 277,
    A64_LDST8_ABS_LO12_NC = 278,
    A64_JUMP26 = 282,
    A64_CALL26 = 283,
    A64_LDST16_ABS_LO12_NC = 284,
    A64_LDST32_ABS_LO12_NC = 285,
    A64_LDST64_ABS_LO12_NC = 286,
    A64_LDST128_ABS_LO12_NC = 299,
};

unsigned relocate_machine(void)
{
    return EM_AARCH64;
}

void relocate_write_stub(uint8_t *stub, uintptr_t target)
{
    static const uint32_t jump[] = {0x58000050, 0xD61F0200}; // ldr x16, .+8; br x16
    memcpy(stub, jump, sizeof jump);
    memcpy(stub + sizeof jump, &target, sizeof target);
}

// Sets `count` bits of the instruction, from bit `first` on.
static bool write_field(uint8_t *place, size_t room, unsigned first, unsigned count, uint64_t value)
{
    uint32_t word = 0;
    if (room < sizeof word) {
        return false;
    }
    memcpy(&word, place, sizeof word);
    uint32_t mask = ((1U << count) - 1) << first;
    return write_bytes(place, room, (word & ~mask) | ((value << first) & mask), sizeof word);
}

// A Cortex-A53 may go wrong after an ADRP near a page's end (erratum 843419). So where it reaches,
// an ADR gives the same address instead. An ADRP that must stay may not be in the last two words.
static bool write_page(uint8_t *place, size_t room, uintptr_t value)
{
    uint64_t pages = (value >> 12) - ((uintptr_t)place >> 12);
    uint64_t bytes = (value >> 12 << 12) - (uintptr_t)place;
    bool is_far = !fits((int64_t)bytes, 21);
    uint64_t distance = is_far ? pages : bytes;
    if (is_far && (uintptr_t)place % 4096 >= 4096 - 8) {
        return false;
    }
    return fits((int64_t)distance, 21) && write_field(place, room, 31, 1, is_far) &&
           write_field(place, room, 29, 2, distance) &&
           write_field(place, room, 5, 19, distance >> 2);
}

bool relocate(uint32_t type, uint8_t *place, size_t room, uintptr_t value)
{
    uint64_t distance = value - (uintptr_t)place;
    uint64_t in_page = value & 0xFFF;
    switch (type) {
    case A64_ABS64:
        return write_bytes(place, room, value, 8);
    case A64_PREL32:
        return fits((int64_t)distance, 32) && write_bytes(place, room, distance, 4);
    case A64_CALL26:
    case A64_JUMP26:
        return fits((int64_t)distance, 28) && write_field(place, room, 0, 26, distance >> 2);
    case A64_ADR_PREL_PG_HI21:
        return write_page(place, room, value);
    case A64_ADD_ABS_LO12_NC:
    case A64_LDST8_ABS_LO12_NC:
        return write_field(place, room, 10, 12, in_page);
    case A64_LDST16_ABS_LO12_NC:
        return write_field(place, room, 10, 12, in_page >> 1);
    case A64_LDST32_ABS_LO12_NC:
        return write_field(place, room, 10, 12, in_page >> 2);
    case A64_LDST64_ABS_LO12_NC:
        return write_field(place, room, 10, 12, in_page >> 3);
    case A64_LDST128_ABS_LO12_NC:
        return write_field(place, room, 10, 12, in_page >> 4);
    default:
        return false;
    }
}

#else

// The ABI's R_ARM_ numbers.
enum {
    A32_ABS32 = 2,
    A32_REL32 = 3,
    A32_CALL = 28,
    A32_JUMP24 = 29,
};

unsigned relocate_machine(void)
{
    return EM_ARM;
}

// The objects hold no Thumb code. A helper may, and this load switches to it.
void relocate_write_stub(uint8_t *stub, uintptr_t target)
{
    const uint32_t jump[] = {0xE51FF004, target}; // ldr pc, [pc, #-4]
    memcpy(stub, jump, sizeof jump);
}

bool relocate(uint32_t type, uint8_t *place, size_t room, uintptr_t value)
{
    uint32_t word = 0;
    if (room < sizeof word) {
        return false;
    }
    memcpy(&word, place, sizeof word);
    uint32_t distance = value - (uintptr_t)place;
    switch (type) {
    case A32_ABS32:
        return write_bytes(place, room, word + value, sizeof word);
    case A32_REL32:
        return write_bytes(place, room, word + distance, sizeof word);
    case A32_CALL:
    case A32_JUMP24:
        distance += (uint32_t)((int32_t)(word << 8) >> 6);
        word = (word & 0xFF000000) | (distance >> 2 & 0xFFFFFF);
        return fits((int32_t)distance, 26) && write_bytes(place, room, word, sizeof word);
    default:
        return false;
    }
}

#endif
#endif
