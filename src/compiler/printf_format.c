// Reads OpenCL's conversion specifiers: %[flags][width][.precision][vN][length]conversion.
#include "compiler/printf_format.h"

#include <string.h>

static bool is_one_of(char character, const char *set)
{
    return character != '\0' && strchr(set, character) != NULL;
}

static int read_number(const char **text)
{
    int number = 0;
    for (; is_one_of(**text, "0123456789"); ++*text) {
        number = MIN(10 * number + (**text - '0'), PRINTF_FIELD_LIMIT);
    }
    return number;
}

static unsigned read_length(const char **text)
{
    static const struct {
        const char *spelling;
        unsigned size;
    } lengths[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 16}, {"l", 8}, {"z", 8}, {"t", 8}};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        size_t length = strlen(lengths[i].spelling);
        if (strncmp(*text, lengths[i].spelling, length) == 0) {
            *text += length;
            return lengths[i].size;
        }
    }
    return 0;
}

PrintfSpecifier printf_read_specifier(const char *text)
{
    PrintfSpecifier specifier = {.precision = -1, .lane_count = 1};
    for (text++; is_one_of(*text, "-+ #0"); text++) {
        if (!is_one_of(*text, specifier.flags)) {
            specifier.flags[strlen(specifier.flags)] = *text;
        }
    }
    specifier.width = read_number(&text);
    if (*text == '.') {
        text++;
        specifier.precision = read_number(&text);
    }
    bool is_vector = *text == 'v';
    if (is_vector) {
        text++;
        specifier.lane_count = (unsigned)read_number(&text);
    }
    specifier.lane_size = read_length(&text);
    if (is_one_of(*text, is_vector ? "diouxXfFeEgGaA" : "diouxXfFeEgGaAcsp%")) {
        specifier.conversion = *text++;
    }
    specifier.end = text;
    return specifier;
}

bool printf_converts_float(const PrintfSpecifier *specifier)
{
    return is_one_of(specifier->conversion, "fFeEgGaA");
}
