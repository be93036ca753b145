#include "tools/command/emulate/html.h"

#include <math.h>
#include <string.h>

void write_escaped(FILE *page, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (strchr("<>&\"'", text[i])) {
            fprintf(page, "&#%d;", text[i]);
        } else if (text[i] != '\r') {
            fputc(text[i], page);
        }
    }
}

void write_field(FILE *page, const char *before, const json_t *object, const char *key)
{
    fputs(before, page);
    write_escaped(page, string_field(object, key), strlen(string_field(object, key)));
}

void write_amount(FILE *page, double amount, const char *unit)
{
    static const char *const prefixes[] = {"n", "&micro;", "m", "", "k", "M", "G", "T", "P"};
    int step = amount > 0 ? (int)fmin(fmax(floor(log10(amount * 1.0005) / 3), -3), 5) : 0;
    fprintf(page, "%.3g&nbsp;%s%s", amount / pow(1000, step), prefixes[step + 3], unit);
}
