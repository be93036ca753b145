// Reads literals. The C library rounds a float, but only after its point has been traded for an
// exponent, since the point is the one thing in it that depends on the locale.
#include "compiler/front/opencl_c/literal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    // More digits than any double needs to round correctly; the rest count only as zero or not.
    SIGNIFICANT_DIGIT_LIMIT = 800,
    EXPONENT_LIMIT = 1 << 29, // far past infinity, whatever digits a source has room for
    NOT_A_DIGIT = 99,
};

typedef struct Scanner {
    Sources *sources;
    const Token *token;
    const char *at;
    const char *end;
} Scanner;

static char peek(const Scanner *scanner)
{
    return scanner->at < scanner->end ? *scanner->at : '\0';
}

static bool accept(Scanner *scanner, char c)
{
    bool matches = peek(scanner) == c;
    scanner->at += matches;
    return matches;
}

static bool accept_letter(Scanner *scanner, char lower_case)
{
    return accept(scanner, lower_case) || accept(scanner, (char)(lower_case - 'a' + 'A'));
}

static unsigned digit_value(char c)
{
    if (c >= '0' && c <= '9') {
        return (unsigned)(c - '0');
    }
    unsigned letter = (unsigned)((c | 0x20) - 'a');
    return letter < 6 ? letter + 10 : NOT_A_DIGIT;
}

static bool reject(const Scanner *scanner, const char *problem)
{
    const Token *token = scanner->token;
    report_error(scanner->sources, token->location, "%s in '%.*s'", problem,
                 (int)MIN(token->length, 100), token->text);
    return false;
}

// False if the number outgrows 128 bits.
static bool append_digit(Int128 *number, unsigned base, unsigned digit)
{
    Int128 factor = int128_from_unsigned(base);
    Int128 low = int128_add(int128_multiply(int128_from_unsigned(number->low), factor),
                            int128_from_unsigned(digit));
    Int128 high = int128_add(int128_multiply(int128_from_unsigned(number->high), factor),
                             int128_from_unsigned(low.high));
    *number = (Int128){low.low, high.low};
    return high.high == 0;
}

static bool read_integer(Scanner *scanner, unsigned base, NumberLiteral *number)
{
    const char *first = scanner->at;
    for (; digit_value(peek(scanner)) < MAX(base, 10); scanner->at++) {
        unsigned digit = digit_value(peek(scanner));
        if (digit >= base) {
            return reject(scanner, "invalid digit");
        }
        if (!append_digit(&number->integer, base, digit)) {
            return reject(scanner, "integer too large for any type");
        }
    }
    if (scanner->at == first) {
        return reject(scanner, "no digits");
    }
    number->is_decimal = base == 10;
    number->has_unsigned_suffix = accept_letter(scanner, 'u');
    if (accept_letter(scanner, 'l')) {
        number->long_suffixes = accept(scanner, scanner->at[-1]) ? 2 : 1;
    }
    number->has_unsigned_suffix = number->has_unsigned_suffix || accept_letter(scanner, 'u');
    return scanner->at == scanner->end || reject(scanner, "invalid suffix");
}

// A float's digits as a whole number, and how many places its point lies to the right of them.
typedef struct Significand {
    char digits[SIGNIFICANT_DIGIT_LIMIT + 2];
    size_t count;
    int32_t scale;
} Significand;

static bool read_significand(Scanner *scanner, unsigned base, Significand *significand)
{
    bool has_digit = false;
    bool is_past_point = false;
    bool is_inexact = false;
    for (;; scanner->at++) {
        char c = peek(scanner);
        if (c == '.' && !is_past_point) {
            is_past_point = true;
            continue;
        }
        if (digit_value(c) >= base) {
            break;
        }
        has_digit = true;
        significand->scale -= is_past_point;
        if (significand->count == SIGNIFICANT_DIGIT_LIMIT) {
            significand->scale++;
            is_inexact |= c != '0';
        } else if (significand->count > 0 || c != '0') {
            significand->digits[significand->count++] = c;
        }
    }
    significand->digits[significand->count++] = is_inexact ? '1' : '0';
    significand->digits[significand->count] = '\0';
    significand->scale--;
    return has_digit;
}

static bool read_exponent(Scanner *scanner, int32_t *exponent)
{
    bool is_negative = !accept(scanner, '+') && accept(scanner, '-');
    const char *first = scanner->at;
    int64_t value = 0;
    for (; digit_value(peek(scanner)) < 10; scanner->at++) {
        value = MIN(value * 10 + digit_value(peek(scanner)), EXPONENT_LIMIT);
    }
    *exponent = (int32_t)(is_negative ? -value : value);
    return scanner->at != first;
}

static bool read_float(Scanner *scanner, bool is_hex, NumberLiteral *number)
{
    Significand significand = {.count = 0};
    if (!read_significand(scanner, is_hex ? 16 : 10, &significand)) {
        return reject(scanner, "no digits");
    }
    int32_t exponent = 0;
    bool has_exponent = accept_letter(scanner, is_hex ? 'p' : 'e');
    if (has_exponent ? !read_exponent(scanner, &exponent) : is_hex) {
        return reject(scanner, "missing exponent");
    }
    for (const char *suffix = "fhl"; *suffix && !number->float_suffix; suffix++) {
        number->float_suffix = accept_letter(scanner, *suffix) ? *suffix : '\0';
    }
    if (scanner->at != scanner->end) {
        return reject(scanner, "invalid suffix");
    }
    char text[sizeof significand.digits + 32];
    snprintf(text, sizeof text, "%s%s%c%d", is_hex ? "0x" : "", significand.digits,
             is_hex ? 'p' : 'e', exponent + significand.scale * (is_hex ? 4 : 1));
    number->is_float = true;
    number->real = strtod(text, NULL);
    number->real_as_float = strtof(text, NULL);
    return true;
}

static bool is_float_ahead(Scanner scanner, bool is_hex)
{
    while (digit_value(peek(&scanner)) < (is_hex ? 16U : 10U)) {
        scanner.at++;
    }
    return accept(&scanner, '.') || accept_letter(&scanner, is_hex ? 'p' : 'e');
}

bool literal_number(Sources *sources, const Token *token, NumberLiteral *number)
{
    *number = (NumberLiteral){0};
    Scanner scanner = {sources, token, token->text, token->text + token->length};
    unsigned base = 10;
    if (accept(&scanner, '0')) {
        if (accept_letter(&scanner, 'x')) {
            base = 16;
        } else if (accept_letter(&scanner, 'b')) {
            base = 2;
        } else {
            base = 8;
            scanner.at--;
        }
    }
    if (base != 2 && is_float_ahead(scanner, base == 16)) {
        return read_float(&scanner, base == 16, number);
    }
    return read_integer(&scanner, base, number);
}

// Reads up to `limit` digits, and returns how many there were. The value saturates.
static unsigned read_escape_digits(Scanner *scanner, unsigned base, unsigned limit, uint32_t *value)
{
    unsigned count = 0;
    uint64_t total = 0;
    for (; count < limit && digit_value(peek(scanner)) < base; count++) {
        unsigned digit = digit_value(*scanner->at++);
        total = MIN(total * base + digit, UINT32_MAX);
    }
    *value = (uint32_t)total;
    return count;
}

static size_t encode_utf8(uint32_t code, char bytes[4])
{
    static const unsigned char leaders[] = {0, 0xC0, 0xE0, 0xF0};
    size_t followers = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = followers; i > 0; i--) {
        bytes[i] = (char)(0x80 | (code & 0x3F));
        code >>= 6;
    }
    bytes[0] = (char)(leaders[followers] | code);
    return followers + 1;
}

static uint32_t read_universal_name(Scanner *scanner)
{
    unsigned digits = scanner->at[-1] == 'u' ? 4 : 8;
    uint32_t code = 0;
    if (read_escape_digits(scanner, 16, digits, &code) != digits || code > 0x10FFFF) {
        reject(scanner, "invalid universal character name");
        code = '?';
    }
    return code;
}

static char read_simple_escape(Scanner *scanner)
{
    static const char letters[] = "abefnrtv\\'\"?";
    static const char meanings[] = "\a\b\033\f\n\r\t\v\\'\"?";
    char c = *scanner->at++;
    const char *found = memchr(letters, c, sizeof letters - 1);
    if (!found) {
        report_warning(scanner->sources, scanner->token->location, "unknown escape sequence '\\%c'",
                       c);
        return c;
    }
    return meanings[found - letters];
}

// After a backslash that starts no universal name.
static uint32_t read_escape(Scanner *scanner)
{
    uint32_t value = 0;
    if (accept(scanner, 'x')) {
        if (read_escape_digits(scanner, 16, UINT32_MAX, &value) == 0) {
            reject(scanner, "no digits after \\x");
        }
    } else if (read_escape_digits(scanner, 8, 3, &value) == 0) {
        value = (unsigned char)read_simple_escape(scanner);
    }
    return value;
}

// Reads one character or escape, and returns how many bytes it stands for.
static size_t read_character(Scanner *scanner, char bytes[4])
{
    if (!accept(scanner, '\\')) {
        bytes[0] = *scanner->at++;
        return 1;
    }
    if (accept_letter(scanner, 'u')) {
        return encode_utf8(read_universal_name(scanner), bytes);
    }
    uint32_t value = read_escape(scanner);
    if (value > UINT8_MAX) {
        reject(scanner, "escape sequence out of range");
    }
    bytes[0] = (char)value;
    return 1;
}

static uint32_t read_wide_character(Scanner *scanner)
{
    if (accept(scanner, '\\')) {
        return accept_letter(scanner, 'u') ? read_universal_name(scanner) : read_escape(scanner);
    }
    uint32_t code = (unsigned char)*scanner->at++;
    if (code < 0x80) {
        return code;
    }
    unsigned followers = 1 + (code >= 0xE0) + (code >= 0xF0);
    bool is_valid = code >= 0xC2;
    for (code &= 0x3F >> followers; followers > 0 && (peek(scanner) & 0xC0) == 0x80; followers--) {
        code = code << 6 | (*scanner->at++ & 0x3F);
    }
    if (!is_valid || followers > 0) {
        reject(scanner, "invalid UTF-8");
    }
    return code;
}

static Scanner scan_inside_quotes(Sources *sources, const Token *token)
{
    return (Scanner){sources, token, token->text + 1 + token_is_wide(token),
                     token->text + token->length - 1};
}

int32_t literal_character(Sources *sources, const Token *token)
{
    Scanner scanner = scan_inside_quotes(sources, token);
    if (token_is_wide(token) && scanner.at < scanner.end) {
        uint32_t code = read_wide_character(&scanner);
        if (scanner.at < scanner.end) {
            reject(&scanner, "more than one wide character");
        }
        return (int32_t)code;
    }
    uint32_t value = 0;
    size_t total = 0;
    while (scanner.at < scanner.end) {
        char bytes[4];
        size_t count = read_character(&scanner, bytes);
        for (size_t i = 0; i < count; i++) {
            value = value << 8 | (unsigned char)bytes[i];
        }
        total += count;
    }
    if (total == 0) {
        report_error(sources, token->location, "empty character constant");
    } else if (total > 1) {
        report_warning(sources, token->location, "multi-character character constant");
    }
    return total == 1 ? (int8_t)value : (int32_t)value;
}

void literal_append_string(Sources *sources, const Token *token, Text *bytes)
{
    Scanner scanner = scan_inside_quotes(sources, token);
    while (scanner.at < scanner.end) {
        char character[4];
        size_t count = read_character(&scanner, character);
        text_append_bytes(bytes, character, count);
    }
}

void literal_append_wide_string(Sources *sources, const Token *token, Text *bytes)
{
    Scanner scanner = scan_inside_quotes(sources, token);
    while (scanner.at < scanner.end) {
        uint32_t code = read_wide_character(&scanner);
        text_append_bytes(bytes, &code, sizeof code);
    }
}
