#include "tools/command/emulate/listing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/util.h"
#include "tools/command/emulate/html.h"
#include "tools/command/emulate/source_lines.h"

enum {
    CONTEXT_LINES = 3, // shown around the lines that ran
};

// A kernel's table has only the columns that its totals have a figure for.
typedef struct Column {
    const char *title;
    const char *key;
    const char *divisor; // of a ratio
    enum {
        COUNT,
        BYTES,
        IDLE_SHARE,
        USEFUL_SHARE,
        FACTOR
    } form;
} Column;

static const Column columns[] = {
    {"Float operations", "float", NULL, COUNT},
    {"Double operations", "double", NULL, COUNT},
    {"Integer operations", "integer", NULL, COUNT},
    {"Global bytes", "global_bytes", NULL, BYTES},
    {"Local bytes", "local_bytes", NULL, BYTES},
    {"Divergence", "busy_lanes", "lanes", IDLE_SHARE},
    {"Coalescing", "least_cache_lines", "cache_lines", USEFUL_SHARE},
    {"Bank conflicts", "bank_rounds", "least_bank_rounds", FACTOR},
};

typedef struct Listing {
    FILE *page;
    const json_t *kernel;
    const json_t *total;
    SourceLines source;
} Listing;

static void write_ratio_cell(FILE *page, double ratio, const char *unit, bool is_poor)
{
    fprintf(page, "<td%s>%.3g%s", is_poor ? " class=\"poor\"" : "", ratio, unit);
}

static void write_cell(FILE *page, const Column *column, const json_t *sums)
{
    double amount = number_field(sums, column->key);
    double ratio = column->divisor ? amount / number_field(sums, column->divisor) : 0;
    if (amount == 0) {
        fputs("<td>", page);
    } else if (column->form == IDLE_SHARE) {
        write_ratio_cell(page, round(100 * (1 - ratio)), "%", ratio <= 0.75);
    } else if (column->form == USEFUL_SHARE) {
        write_ratio_cell(page, 100 * ratio, "%", ratio <= 0.5);
    } else if (column->form == FACTOR) {
        write_ratio_cell(page, ratio, "&times;", ratio >= 2);
    } else {
        fputs("<td>", page);
        write_amount(page, amount, column->form == BYTES ? "B" : "");
    }
}

static void write_cells(const Listing *listing, const json_t *sums, bool are_titles)
{
    for (const Column *column = columns; column < columns + COUNT_OF(columns); column++) {
        if (number_field(listing->total, column->key) == 0) {
            continue;
        }
        if (are_titles) {
            fprintf(listing->page, "<th>%s", column->title);
        } else {
            write_cell(listing->page, column, sums);
        }
    }
    fputc('\n', listing->page);
}

static const json_t *sums_of_line(const Listing *listing, size_t line)
{
    char key[24];
    snprintf(key, sizeof key, "%zu", line);
    return json_object_get(json_object_get(listing->kernel, "lines"), key);
}

// The lines that ran, those near them in the same function, and the heads of those functions.
static bool *choose_lines(const Listing *listing)
{
    const SourceLine *lines = listing->source.items;
    size_t count = listing->source.count;
    bool *is_shown = calloc(count + 1, sizeof *is_shown);
    bool *has_run = calloc(count + 2, sizeof *has_run); // by function
    for (size_t i = 0; is_shown && has_run && i < count; i++) {
        if (sums_of_line(listing, i + 1)) {
            has_run[lines[i].function] = lines[i].function > 0;
            for (size_t k = i > CONTEXT_LINES ? i - CONTEXT_LINES : 0;
                 k <= i + CONTEXT_LINES && k < count; k++) {
                is_shown[k] |= lines[k].function == lines[i].function;
            }
        }
    }
    for (size_t i = 0; is_shown && has_run && i < count; i++) {
        is_shown[i] |= lines[i].is_head && has_run[lines[i].function];
    }
    free(has_run);
    return is_shown;
}

bool is_about(const json_t *remark, const json_t *kernel)
{
    return strcmp(string_field(remark, "kernel"), string_field(kernel, "kernel")) == 0 &&
           strcmp(string_field(remark, "program"), string_field(kernel, "program")) == 0;
}

static void write_remarks(const Listing *listing, const json_t *remarks, size_t line,
                          const char *opening)
{
    for (size_t i = 0; i < json_array_size(remarks); i++) {
        const json_t *remark = json_array_get(remarks, i);
        bool is_here = number_field(remark, "line") == (double)line &&
                       !json_is_true(json_object_get(remark, "in_header"));
        if (is_here && is_about(remark, listing->kernel)) {
            write_field(listing->page, opening, remark, "message");
            fputs("</p>", listing->page);
        }
    }
}

void write_listing(FILE *page, size_t number, const json_t *kernel, const json_t *findings,
                   const json_t *advice)
{
    Listing listing = {page, kernel, json_object_get(kernel, "total"),
                       source_lines_split(string_field(kernel, "text"))};
    bool *is_shown = choose_lines(&listing);
    fputs(
        "<div class=\"wide\"><table class=\"listing\"><tr><th>Line<th class=\"text source\">Source",
        page);
    write_cells(&listing, NULL, true);
    size_t previous = 0;
    for (size_t line = 1; is_shown && line <= listing.source.count; line++) {
        if (!is_shown[line - 1]) {
            continue;
        }
        fputs(previous && previous != line - 1 ? "<tr><td class=\"note\">&vellip;\n" : "", page);
        fprintf(page, "<tr id=\"k%zu-%zu\"><td class=\"note\">%zu<td class=\"text\"><code>", number,
                line, line);
        write_escaped(page, listing.source.items[line - 1].text,
                      listing.source.items[line - 1].length);
        fputs("</code>", page);
        write_remarks(&listing, findings, line, "<p class=\"fault\">");
        write_remarks(&listing, advice, line, "<p class=\"poor\">");
        write_cells(&listing, sums_of_line(&listing, line), false);
        previous = line;
    }
    if (sums_of_line(&listing, 0)) {
        fputs("<tr><td><td class=\"text note\">in headers, or with no source", page);
        write_cells(&listing, sums_of_line(&listing, 0), false);
    }
    fputs("<tr class=\"all\"><td><td class=\"text\">All", page);
    write_cells(&listing, listing.total, false);
    fputs("</table></div>\n", page);
    free(is_shown);
    free(listing.source.items);
}
