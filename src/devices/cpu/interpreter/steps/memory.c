// Every access that a kernel makes to memory. Only live lanes touch it.
//
// A block is moved at once where its lanes are known to be consecutive. Computed addresses are
// looked at in chunks of eight, since most turn out to be consecutive or equal all the same.
#include <string.h>

#include "compiler/ir/evaluate.h"
#include "devices/cpu/interpreter/steps/shared_update.h"
#include "devices/cpu/interpreter/steps/steps.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

// Each handler is `move_lanes` with constant arguments. An instrumented build does not fold those,
// and would take minutes over the copies.
#ifdef STEPS_ARE_INSTRUMENTED
#define SPECIALIZED static
#else
#define SPECIALIZED static inline __attribute__((always_inline))
#endif

enum {
    LEAST_PREFETCH_LEAD = 256, // lanes
    CHUNK_LANES = 8,
    WHOLE_CHUNK = (1 << CHUNK_LANES) - 1,
};

typedef uint32_t Chunk __attribute__((vector_size(CHUNK_LANES * sizeof(uint32_t))));

// One register's worth of memory at any address. For 32-bit Arm, GCC copies larger pieces by words.
#ifdef __AVX2__
typedef uint8_t Piece __attribute__((vector_size(32), aligned(1)));
#else
typedef uint8_t Piece __attribute__((vector_size(16), aligned(1)));
#endif

#define CHUNK_PLACES ((Chunk){0, 1, 2, 3, 4, 5, 6, 7})

typedef struct Access {
    AddressMode mode;
    size_t size;
    bool is_store;
    uint8_t *lanes; // the register that is loaded or stored
    uintptr_t base;
    uint32_t bias;
    uint32_t scale;
    const uint32_t *indices;
    Chunk consecutive_distances; // of indices from their chunk's first
    const uintptr_t *pointers;
} Access;

SPECIALIZED size_t lane_size(const Access *access)
{
    return MAX(access->size, sizeof(uint32_t));
}

SPECIALIZED uintptr_t sign_extend(uint32_t offset)
{
    return (uintptr_t)(intptr_t)(int32_t)offset;
}

SPECIALIZED Access describe(const InterpreterStep *step, uint8_t *frame, AddressMode mode,
                            size_t size, bool is_store)
{
    Access access = {
        .mode = mode,
        .size = size,
        .is_store = is_store,
        .lanes = register_at(frame, is_store ? step->operands[ACCESS_VALUE] : step->result),
        .base = sign_extend((uint32_t)step->immediate),
        .scale = mode == ADDRESS_CONSECUTIVE ? (uint32_t)size : step->index_scale,
        .indices = register_at(frame, step->operands[ACCESS_INDEX]),
        .pointers = register_at(frame, step->operands[ACCESS_BASE]),
    };
    if (mode != ADDRESS_POINTERS) {
        const uint32_t *bias = register_at(frame, step->operands[ACCESS_BIAS]);
        access.bias = *bias * step->bias_scale;
        access.base += access.pointers[0];
        access.base += mode == ADDRESS_INDEXED ? 0 : sign_extend(access.bias);
    }
    if (mode == ADDRESS_INDEXED) {
        // No chunk's first index is at a distance from itself.
        bool divides = is_power_of_two(access.scale) && access.scale <= size;
        access.consecutive_distances =
            divides ? CHUNK_PLACES * (uint32_t)(size >> lowest_bit(access.scale)) : ~(Chunk){0};
    }
    return access;
}

SPECIALIZED void *address_of(const Access *access, size_t lane)
{
    switch (access->mode) {
    case ADDRESS_POINTERS:
        return (void *)(access->base + access->pointers[lane]);
    case ADDRESS_INDEXED:
        return (void *)(access->base +
                        sign_extend(access->bias + access->indices[lane] * access->scale));
    default:
        return (void *)(access->base + lane * sign_extend(access->scale));
    }
}

SPECIALIZED uint32_t read_word(const void *memory, size_t size)
{
    uint32_t bits = 0;
    memcpy(&bits, memory, size);
    return bits;
}

SPECIALIZED uint64_t read_bits(const void *memory, size_t size)
{
    if (size < sizeof(uint64_t)) {
        return read_word(memory, size);
    }
    uint64_t bits;
    memcpy(&bits, memory, sizeof bits);
    return bits;
}

SPECIALIZED void move_lane(const Access *access, size_t lane, void *address)
{
    uint8_t *slot = access->lanes + lane * lane_size(access);
    if (access->is_store) {
        memcpy(address, slot, access->size);
    } else {
        uint64_t bits = read_bits(address, access->size);
        memcpy(slot, &bits, lane_size(access));
    }
}

// Between lanes and 8- or 16-bit memory.
SPECIALIZED void move_narrow_chunk(const Access *access, uint8_t *lanes, uint8_t *memory)
{
#ifdef __AVX2__
    __m128i packed = _mm_setzero_si128();
    if (access->is_store) {
        __m256i wide = _mm256_and_si256(*(const __m256i *)lanes,
                                        _mm256_set1_epi32(access->size == 1 ? 0xff : 0xffff));
        packed = _mm_packus_epi32(_mm256_castsi256_si128(wide), _mm256_extracti128_si256(wide, 1));
        packed = access->size == 1 ? _mm_packus_epi16(packed, packed) : packed;
        memcpy(memory, &packed, CHUNK_LANES * access->size);
    } else if (access->size == 1) {
        *(__m256i *)lanes = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)memory));
    } else {
        *(__m256i *)lanes = _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)memory));
    }
#else
    uint8_t packed[CHUNK_LANES * sizeof(uint16_t)];
    uint32_t *wide = (uint32_t *)lanes;
    if (access->is_store) {
        for (size_t lane = 0; lane < CHUNK_LANES; lane++) {
            memcpy(packed + lane * access->size, &wide[lane], access->size);
        }
        memcpy(memory, packed, CHUNK_LANES * access->size);
    } else {
        memcpy(packed, memory, CHUNK_LANES * access->size);
        for (size_t lane = 0; lane < CHUNK_LANES; lane++) {
            wide[lane] = read_word(packed + lane * access->size, access->size);
        }
    }
#endif
}

SPECIALIZED void move_consecutive_chunk(const Access *access, size_t first)
{
    uint8_t *memory = address_of(access, first);
    uint8_t *lanes = access->lanes + first * lane_size(access);
    if (access->size < sizeof(uint32_t)) {
        move_narrow_chunk(access, lanes, memory);
        return;
    }
    const uint8_t *from = access->is_store ? lanes : memory;
    uint8_t *to = access->is_store ? memory : lanes;
    for (size_t done = 0; done < CHUNK_LANES * access->size; done += sizeof(Piece)) {
        *(Piece *)(to + done) = *(const Piece *)(from + done);
    }
}

SPECIALIZED uint32_t read_lane(const Access *access, size_t lane)
{
    return read_word(address_of(access, lane), access->size);
}

SPECIALIZED void move_scattered_chunk(const Access *access, size_t first)
{
    if (access->is_store || access->size > sizeof(uint32_t)) {
        for (size_t lane = 0; lane < CHUNK_LANES; lane++) {
            move_lane(access, first + lane, address_of(access, first + lane));
        }
        return;
    }
    *(Chunk *)(access->lanes + first * sizeof(uint32_t)) = (Chunk){
        read_lane(access, first),     read_lane(access, first + 1), read_lane(access, first + 2),
        read_lane(access, first + 3), read_lane(access, first + 4), read_lane(access, first + 5),
        read_lane(access, first + 6), read_lane(access, first + 7),
    };
}

SPECIALIZED void load_shared_chunk(const Access *access, size_t first)
{
    uint64_t bits = read_bits(address_of(access, first), access->size);
    if (access->size <= sizeof(uint32_t)) {
        *(Chunk *)(access->lanes + first * sizeof(uint32_t)) = (Chunk){0} + (uint32_t)bits;
        return;
    }
    for (size_t lane = 0; lane < CHUNK_LANES; lane++) {
        ((uint64_t *)access->lanes)[first + lane] = bits;
    }
}

SPECIALIZED bool is_zero(const Chunk *chunk)
{
#ifdef __AVX2__
    return _mm256_testz_si256((__m256i)*chunk, (__m256i)*chunk);
#else
    uint64_t words[sizeof *chunk / sizeof(uint64_t)];
    memcpy(words, chunk, sizeof words);
    return (words[0] | words[1] | words[2] | words[3]) == 0;
#endif
}

// Lets the vector unit do the arithmetic. Dead lanes borrow a live one's address, which is cheaper
// than a branch for each.
SPECIALIZED void move_scattered_block(const Access *access, size_t first, uint32_t live)
{
    _Alignas(Chunk) uint32_t offsets[BLOCK_LANES];
    uint32_t borrowed = access->indices[first + lowest_bit(live)];
    for (size_t lane = 0; lane < BLOCK_LANES; lane += CHUNK_LANES) {
        Chunk indices = *(const Chunk *)&access->indices[first + lane];
        if (live != WHOLE_BLOCK) {
            Chunk is_live = -(((Chunk){0} + (live >> lane)) >> CHUNK_PLACES & 1);
            indices = (indices & is_live) | (borrowed & ~is_live);
        }
        *(Chunk *)&offsets[lane] = indices * access->scale + access->bias;
    }
    Access block = *access;
    block.lanes += first * lane_size(access);
    block.indices = offsets;
    block.scale = 1;
    block.bias = 0;
#pragma GCC unroll 1
    for (size_t lane = 0; lane < BLOCK_LANES; lane += CHUNK_LANES) {
        move_scattered_chunk(&block, lane);
    }
}

typedef enum Pattern {
    PATTERN_CONSECUTIVE,
    PATTERN_SHARED,
    PATTERN_SCATTERED,
} Pattern;

// How the lanes lie within every chunk of a block.
SPECIALIZED Pattern find_pattern(const Access *access, size_t first)
{
    Chunk spread = {0};
    Chunk gaps = {0};
    const uint32_t *indices = access->indices + first;
    for (size_t lane = 0; lane < BLOCK_LANES; lane += CHUNK_LANES) {
        Chunk distances = *(const Chunk *)&indices[lane] - indices[lane];
        spread |= distances;
        gaps |= distances ^ access->consecutive_distances;
    }
    if (is_zero(&gaps)) {
        return PATTERN_CONSECUTIVE;
    }
    return !access->is_store && is_zero(&spread) ? PATTERN_SHARED : PATTERN_SCATTERED;
}

SPECIALIZED void move_chunks(const Access *access, size_t first, Pattern pattern)
{
    for (size_t lane = 0; lane < BLOCK_LANES; lane += CHUNK_LANES) {
        if (pattern == PATTERN_CONSECUTIVE) {
            move_consecutive_chunk(access, first + lane);
        } else if (pattern == PATTERN_SHARED) {
            load_shared_chunk(access, first + lane);
        } else {
            move_scattered_chunk(access, first + lane);
        }
    }
}

SPECIALIZED void move_whole_block(const Access *access, size_t first)
{
    if (access->mode != ADDRESS_INDEXED) {
        bool is_consecutive = access->mode == ADDRESS_CONSECUTIVE;
        move_chunks(access, first, is_consecutive ? PATTERN_CONSECUTIVE : PATTERN_SCATTERED);
        return;
    }
    Pattern pattern = find_pattern(access, first);
    if (pattern == PATTERN_CONSECUTIVE) {
        move_chunks(access, first, PATTERN_CONSECUTIVE);
    } else if (pattern == PATTERN_SHARED) {
        move_chunks(access, first, PATTERN_SHARED);
    } else {
        move_scattered_block(access, first, WHOLE_BLOCK);
    }
}

SPECIALIZED void move_part_of_block(const Access *access, size_t first, uint32_t live)
{
    if (access->mode == ADDRESS_INDEXED && !access->is_store &&
        __builtin_popcount(live) > CHUNK_LANES) {
        move_scattered_block(access, first, live);
        return;
    }
    if (!access->is_store) {
        // Stale bits in dead lanes could be denormals, which are slow on some processors.
        Chunk *lanes = (Chunk *)(access->lanes + first * lane_size(access));
        for (size_t k = 0; k < BLOCK_LANES * lane_size(access) / sizeof(Chunk); k++) {
            lanes[k] = (Chunk){0};
        }
    }
    if (access->mode == ADDRESS_CONSECUTIVE) {
        // A byte that is all ones carries into its top bit.
        uint32_t whole = ((live & 0x7f7f7f7f) + 0x01010101) & live & 0x80808080;
        for (; whole; whole &= whole - 1) {
            size_t lane = lowest_bit(whole) - (CHUNK_LANES - 1);
            move_consecutive_chunk(access, first + lane);
            live &= ~((uint32_t)WHOLE_CHUNK << lane);
        }
    }
    for (; live; live &= live - 1) {
        size_t lane = first + lowest_bit(live);
        move_lane(access, lane, address_of(access, lane));
    }
}

// The processor's own prefetcher rests while the other steps of a batch run.
SPECIALIZED void prefetch_block(const Access *access, size_t first)
{
    for (size_t lane = 0; lane < BLOCK_LANES; lane += CACHE_LINE_SIZE / access->size) {
        __builtin_prefetch(address_of(access, first + lane), 0, 2);
    }
}

SPECIALIZED const InterpreterStep *move_lanes(const InterpreterStep *step, uint8_t *frame,
                                              AddressMode mode, size_t size, bool is_store)
{
    const Access access = describe(
        step, frame, mode == ADDRESS_STREAMED ? ADDRESS_CONSECUTIVE : mode, size, is_store);
    if (mode == ADDRESS_UNIFORM) {
        move_lane(&access, 0, address_of(&access, 0));
        return step + 1;
    }
    const LaneSet *mask = mask_of(step, frame);
    size_t lead = MAX(((const FrameHeader *)frame)->batch_lanes, LEAST_PREFETCH_LEAD);
    for (uint32_t blocks = mask->blocks; blocks; blocks &= blocks - 1) {
        size_t block = lowest_bit(blocks);
        if (mode == ADDRESS_STREAMED) {
            prefetch_block(&access, block * BLOCK_LANES + lead);
        }
        if (mask->words[block] == WHOLE_BLOCK) {
            move_whole_block(&access, block * BLOCK_LANES);
        } else {
            move_part_of_block(&access, block * BLOCK_LANES, mask->words[block]);
        }
    }
    return step + 1;
}

// Atomics

SPECIALIZED uint64_t combine(IrAtomic kind, size_t size, uint64_t old, const uint64_t *operands)
{
    if (kind == IR_ATOMIC_ADD) {
        return old + operands[0];
    }
    return ir_evaluate_atomic(kind, size == sizeof(uint32_t) ? IR_I32 : IR_I64, old, operands);
}

SPECIALIZED uint64_t update_unshared(void *address, IrAtomic kind, size_t size,
                                     const uint64_t *operands)
{
    uint64_t old = read_bits(address, size);
    uint64_t updated = combine(kind, size, old, operands);
    memcpy(address, &updated, size);
    return old;
}

SPECIALIZED void update_lanes(const InterpreterStep *step, uint8_t *frame, IrAtomic kind,
                              size_t size, bool is_shared)
{
    const Access access = describe(step, frame, ADDRESS_POINTERS, size, false);
    const uint8_t *values = register_at(frame, step->operands[ACCESS_VALUE]);
    const uint8_t *expected = register_at(frame, step->operands[ACCESS_EXPECTED]);
    const uint8_t *firsts = kind == IR_ATOMIC_COMPARE_EXCHANGE ? expected : values;
    const LaneSet *mask = mask_of(step, frame);
    for (uint32_t blocks = mask->blocks; blocks; blocks &= blocks - 1) {
        size_t block = lowest_bit(blocks);
        for (uint32_t live = mask->words[block]; live; live &= live - 1) {
            size_t lane = block * BLOCK_LANES + lowest_bit(live);
            void *address = address_of(&access, lane);
            uint64_t operands[] = {read_bits(firsts + lane * size, size),
                                   read_bits(values + lane * size, size)};
            uint64_t old = is_shared ? update_shared(address, kind, size, operands)
                                     : update_unshared(address, kind, size, operands);
            memcpy(access.lanes + lane * size, &old, size);
        }
    }
}

SPECIALIZED const InterpreterStep *run_atomic(const InterpreterStep *step, uint8_t *frame,
                                              size_t size, bool is_shared)
{
    if (step->index_scale == IR_ATOMIC_ADD) {
        update_lanes(step, frame, IR_ATOMIC_ADD, size, is_shared);
    } else {
        if (is_shared) {
            step_fence(step, frame);
        }
        update_lanes(step, frame, (IrAtomic)step->index_scale, size, is_shared);
    }
    return step + 1;
}

#define HANDLER(name, call)                                                                        \
    static const InterpreterStep *name(const InterpreterStep *step, uint8_t *frame)                \
    {                                                                                              \
        return call;                                                                               \
    }
#define MODE_HANDLERS(mode, size)                                                                  \
    HANDLER(load_##mode##_##size, move_lanes(step, frame, ADDRESS_##mode, size, false))            \
    HANDLER(store_##mode##_##size, move_lanes(step, frame, ADDRESS_##mode, size, true))
#define SIZE_HANDLERS(size)                                                                        \
    MODE_HANDLERS(UNIFORM, size)                                                                   \
    MODE_HANDLERS(CONSECUTIVE, size)                                                               \
    MODE_HANDLERS(STREAMED, size)                                                                  \
    MODE_HANDLERS(STRIDED, size)                                                                   \
    MODE_HANDLERS(INDEXED, size)                                                                   \
    MODE_HANDLERS(POINTERS, size)
#define MODES(verb, size)                                                                          \
    verb##_UNIFORM_##size, verb##_CONSECUTIVE_##size, verb##_STREAMED_##size,                      \
        verb##_STRIDED_##size, verb##_INDEXED_##size, verb##_POINTERS_##size

SIZE_HANDLERS(1)
SIZE_HANDLERS(2)
SIZE_HANDLERS(4)
SIZE_HANDLERS(8)
HANDLER(atomic_4, run_atomic(step, frame, 4, true))
HANDLER(atomic_8, run_atomic(step, frame, 8, true))
HANDLER(unshared_atomic_4, run_atomic(step, frame, 4, false))
HANDLER(unshared_atomic_8, run_atomic(step, frame, 8, false))

const MemorySteps FOR_THIS_ISA(memory_steps)[4] = {
    {{MODES(load, 1)}, {MODES(store, 1)}, NULL, NULL},
    {{MODES(load, 2)}, {MODES(store, 2)}, NULL, NULL},
    {{MODES(load, 4)}, {MODES(store, 4)}, atomic_4, unshared_atomic_4},
    {{MODES(load, 8)}, {MODES(store, 8)}, atomic_8, unshared_atomic_8},
};
