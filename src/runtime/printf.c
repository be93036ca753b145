// Prints the records of a printf buffer; compiler/printf_format.h describes them. A kernel may have
// damaged the buffer, so nothing in it is trusted.
#include "runtime/printf.h"

#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "compiler/printf_format.h"
#include "support/int128.h"
#include "support/log.h"

typedef struct Words {
    const uint32_t *next;
    const uint32_t *end;
} Words;

typedef struct Item {
    PrintfKind kind;
    unsigned lane_size;
    unsigned lane_count;
    const uint32_t *words;
} Item;

static bool read_item(Words *record, Item *item)
{
    if (record->next == record->end) {
        return false;
    }
    uint32_t tag = *record->next++;
    *item = (Item){tag & 0xff, tag >> 8 & 0xff, tag >> 16, record->next};
    size_t room = (size_t)(record->end - record->next);
    size_t size = item->kind == PRINTF_STRING ? strnlen((const char *)item->words, 4 * room) / 4 + 1
                                              : item->lane_count * MAX(item->lane_size / 4, 1);
    record->next += MIN(size, room);
    return size <= room;
}

static uint64_t lane_bits(const Item *item, unsigned lane)
{
    if (item->lane_size >= 8) {
        const uint32_t *words = item->words + lane * (item->lane_size / 4);
        return words[0] | (uint64_t)words[1] << 32;
    }
    return item->kind == PRINTF_SIGNED ? (uint64_t)(int32_t)item->words[lane] : item->words[lane];
}

static double lane_float(const Item *item, unsigned lane)
{
    double value = ir_float_value(item->lane_size == 8 ? IR_F64 : IR_F32, lane_bits(item, lane));
    return isnan(value) ? NAN : value; // a NaN's sign differs from one device to the next
}

static void repeat(char character, int count)
{
    for (int i = 0; i < count; i++) {
        putchar(character);
    }
}

static const char *integer_prefix(const PrintfSpecifier *specifier, Int128 value)
{
    char conversion = specifier->conversion;
    if (conversion == 'd' || conversion == 'i') {
        const char *plus = strchr(specifier->flags, ' ') ? " " : "";
        return int128_is_negative(value) ? "-" : strchr(specifier->flags, '+') ? "+" : plus;
    }
    bool shows_base = strchr(specifier->flags, '#') && !int128_is_zero(value);
    return !shows_base || !strchr("xX", conversion) ? "" : conversion == 'x' ? "0x" : "0X";
}

// The C library has no conversion for 128 bits.
static void print_int128(const PrintfSpecifier *specifier, Int128 value)
{
    char conversion = specifier->conversion;
    const char *prefix = integer_prefix(specifier, value);
    const char *alphabet = conversion == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    Int128 base = int128_from_unsigned(conversion == 'o' ? 8 : strchr("xX", conversion) ? 16 : 10);
    char digits[48];
    int count = 0;
    for (value = *prefix == '-' ? int128_negate(value) : value; !int128_is_zero(value);) {
        Int128 digit;
        value = int128_divide(value, base, false, &digit);
        digits[sizeof digits - ++count] = alphabet[digit.low];
    }
    int zeros = MAX((specifier->precision < 0 ? 1 : specifier->precision) - count,
                    conversion == 'o' && strchr(specifier->flags, '#'));
    int padding = MAX(specifier->width - (int)strlen(prefix) - zeros - count, 0);
    bool is_left = strchr(specifier->flags, '-');
    bool pads_with_zeros = !is_left && strchr(specifier->flags, '0') && specifier->precision < 0;
    repeat(' ', is_left || pads_with_zeros ? 0 : padding);
    fputs(prefix, stdout);
    repeat('0', pads_with_zeros ? zeros + padding : zeros);
    fwrite(digits + sizeof digits - count, 1, (size_t)count, stdout);
    repeat(' ', is_left ? padding : 0);
}

// The host's format is made of parts that printf_read_specifier has checked.
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

static void print_lane(const PrintfSpecifier *specifier, const Item *item, unsigned lane)
{
    char conversion = specifier->conversion;
    int width = specifier->width;
    int precision = specifier->precision;
    bool is_integer = strchr("diouxX", conversion) != NULL;
    char format[16];
    snprintf(format, sizeof format, "%%%s*.*%s%c", specifier->flags, is_integer ? "ll" : "",
             conversion);
    int aligned_width = strchr(specifier->flags, '-') ? -width : width;
    if (conversion == 's') {
        printf("%*.*s", aligned_width, precision, (const char *)item->words);
    } else if (conversion == 'c') {
        printf("%*c", aligned_width, (int)(uint8_t)lane_bits(item, lane));
    } else if (conversion == 'p') {
        char address[24];
        snprintf(address, sizeof address, "0x%llx", (unsigned long long)lane_bits(item, lane));
        printf("%*s", aligned_width, address);
    } else if (is_integer && MIN(specifier->lane_size, item->lane_size) == sizeof(Int128)) {
        print_int128(specifier,
                     (Int128){lane_bits(item, 0), item->words[2] | (uint64_t)item->words[3] << 32});
    } else if (is_integer) {
        unsigned size = specifier->lane_count > 1 ? item->lane_size : sizeof(int32_t);
        IrType type =
            ir_integer_type(8 * MIN(specifier->lane_size ? specifier->lane_size : size, 8));
        uint64_t bits = lane_bits(item, lane) & ir_type_mask(type);
        bool is_signed = conversion == 'd' || conversion == 'i';
        printf(format, width, precision, is_signed ? ir_sign_extend(type, bits) : (long long)bits);
    } else {
        printf(format, width, precision, lane_float(item, lane));
    }
}

static bool suits(const PrintfSpecifier *specifier, const Item *item)
{
    if (specifier->conversion == 's' || item->kind == PRINTF_STRING) {
        return specifier->conversion == 's' && item->kind == PRINTF_STRING;
    }
    return is_power_of_two(item->lane_size) && item->lane_size <= sizeof(Int128) &&
           item->lane_count >= specifier->lane_count &&
           printf_converts_float(specifier) == (item->kind == PRINTF_FLOAT);
}

// A specifier that is not valid, or has no fitting argument, is printed as it is written.
static const char *print_specifier(const char *text, Words *record)
{
    PrintfSpecifier specifier = printf_read_specifier(text);
    Item item;
    if (specifier.conversion == '%') {
        putchar('%');
    } else if (specifier.conversion && read_item(record, &item) && suits(&specifier, &item)) {
        for (unsigned lane = 0; lane < specifier.lane_count; lane++) {
            fputs(lane ? "," : "", stdout);
            print_lane(&specifier, &item, lane);
        }
    } else {
        fwrite(text, 1, (size_t)(specifier.end - text), stdout);
    }
    return specifier.end;
}

static void print_record(Words record)
{
    Item format;
    if (!read_item(&record, &format) || format.kind != PRINTF_STRING) {
        return;
    }
    for (const char *text = (const char *)format.words; *text;) {
        size_t length = strcspn(text, "%");
        fwrite(text, 1, length, stdout);
        text = text[length] ? print_specifier(text + length, &record) : text + length;
    }
}

static void print_records(Words records)
{
    flockfile(stdout);
    while (records.next < records.end) {
        uint32_t size = *records.next;
        if (size == 0 || size > (size_t)(records.end - records.next)) {
            break;
        }
        print_record((Words){records.next + 1, records.next + size});
        records.next += size;
    }
    fflush(stdout);
    funlockfile(stdout);
}

void printf_flush(const void *buffer, size_t size)
{
    const uint32_t *words = buffer;
    size_t used = MIN(words[PRINTF_USED_WORD], size / sizeof *words - PRINTF_FIRST_RECORD);
    if (used == 0) {
        return;
    }
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        log_message(LOG_ERROR, "a kernel's printf output is lost: out of memory");
        return;
    }
    locale_t callers_locale = uselocale(plain);
    int callers_rounding = fegetround();
    fesetround(FE_TONEAREST);
    print_records((Words){words + PRINTF_FIRST_RECORD, words + PRINTF_FIRST_RECORD + used});
    fesetround(callers_rounding);
    uselocale(callers_locale);
    freelocale(plain);
    if (words[PRINTF_USED_WORD] > used || words[PRINTF_OVERFLOW_WORD]) {
        log_message(LOG_WARN, "some of a kernel's printf output did not fit its %zu KiB buffer",
                    size >> 10);
    }
}
