// Prints a report for people: a row for each fact, and wrapped lists below those that need them.
#include <ctype.h>
#include <string.h>

#include "tools/probe/facts.h"

enum {
    CELL_SIZE = 256,
    LABEL_WIDTH = 30,
    VALUE_WIDTH = 14,
    LIST_INDENT = 6,
    PAGE_WIDTH = 100,
};

typedef struct Cell {
    char text[CELL_SIZE];
} Cell;

static Cell size_cell(unsigned long long size)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    size_t unit = 0;
    while (size >= 1024 && (size % 1024 == 0 || size >= 1 << 20) && unit + 1 < COUNT_OF(units)) {
        size /= 1024;
        unit++;
    }
    Cell cell;
    snprintf(cell.text, sizeof cell.text, "%llu %s", size, units[unit]);
    return cell;
}

// A driver's strings must not steer the terminal.
static Cell text_cell(const char *text)
{
    Cell cell;
    snprintf(cell.text, sizeof cell.text, "%s", text);
    for (char *c = cell.text; *c; c++) {
        *c = iscntrl((unsigned char)*c) ? ' ' : *c;
    }
    return cell;
}

static Cell value_cell(const json_t *value, FactKind kind)
{
    Cell cell = {""};
    if (json_is_integer(value) && (kind == BYTES || kind == CACHES)) {
        cell = size_cell((unsigned long long)json_integer_value(value));
    } else if (json_is_number(value)) {
        snprintf(cell.text, sizeof cell.text, "%.12g", json_number_value(value));
    } else if (json_is_boolean(value)) {
        cell = text_cell(json_is_true(value) ? "yes" : "no");
    } else if (json_is_string(value)) {
        cell = text_cell(json_string_value(value));
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        size_t length = strlen(cell.text);
        snprintf(cell.text + length, sizeof cell.text - length, "%s%.20s", i ? ", " : "",
                 value_cell(json_array_get(value, i), kind).text);
    }
    return cell;
}

// Prints the parts as one item of a list. A column of 0 starts the list.
static void print_item(FILE *out, int *column, const char *name, const char *more)
{
    int length = (int)(strlen(name) + strlen(more));
    if (*column == 0 || *column + length + 3 > PAGE_WIDTH) {
        fprintf(out, "%s\n%*s", *column ? "," : "", LIST_INDENT, "");
        *column = LIST_INDENT;
    } else {
        *column += fprintf(out, ", ");
    }
    *column += fprintf(out, "%s%s", text_cell(name).text, more);
}

static void print_figures(FILE *out, json_t *figures)
{
    int column = 0;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(figures, name, value)
    {
        char more[CELL_SIZE + 1];
        snprintf(more, sizeof more, " %s",
                 json_is_null(value) ? "wrong" : value_cell(value, NUMBER).text);
        print_item(out, &column, name, more);
    }
}

// Image formats are many, so their names lose what all of them have.
static Cell short_name(const char *name)
{
    const char *second = strstr(name, " CL_");
    Cell cell = text_cell(name);
    if (second && strncmp(name, "CL_", 3) == 0) {
        snprintf(cell.text, sizeof cell.text, "%.*s %s", (int)(second - name - 3), name + 3,
                 second + 4);
    }
    return cell;
}

static void print_trials(FILE *out, const json_t *report, const Fact *fact)
{
    const json_t *claimed = report_get(report, "claimed", fact->key);
    json_t *measured = report_get(report, "measured", fact->key);
    size_t working = 0;
    const char *name = NULL;
    json_t *works = NULL;
    json_object_foreach(measured, name, works)
    {
        working += json_is_true(works);
    }
    Cell count = {""};
    if (claimed) {
        snprintf(count.text, sizeof count.text, "%zu", json_array_size(claimed));
    }
    fprintf(out, "%-*s %zu work, of %zu tried", VALUE_WIDTH, count.text, working,
            json_object_size(measured));
    // The lists of the other kinds of image mostly repeat the first, and are left to the JSON.
    bool lists_all = !strstr(fact->key, "image") || strcmp(fact->key, "image_formats_2d") == 0;
    int column = 0;
    for (size_t i = 0; lists_all && i < json_array_size(claimed); i++) {
        name = json_string_value(json_array_get(claimed, i));
        if (!json_is_false(json_object_get(measured, name))) {
            print_item(out, &column, short_name(name).text, "");
        }
    }
    json_object_foreach(measured, name, works)
    {
        if (json_is_false(works) || !claimed) {
            print_item(out, &column, short_name(name).text, json_is_false(works) ? " (fails)" : "");
        }
    }
}

static void print_comparison(FILE *out, const json_t *report, const Fact *fact)
{
    const json_t *measured = report_get(report, "measured", fact->key);
    const char *confidence = evidence_for(report, fact->key, "confidence");
    const char *how = evidence_for(report, fact->key, "how");
    bool is_bound = strcmp(confidence, confidence_names[AT_LEAST]) == 0;
    fprintf(out, "%-*s ", VALUE_WIDTH,
            value_cell(report_get(report, "claimed", fact->key), fact->kind).text);
    const char *absent = *confidence ? "unknown" : "-";
    int width = fprintf(out, "%s%s", is_bound ? "at least " : "",
                        measured ? value_cell(measured, fact->kind).text : absent);
    if (*how) {
        fprintf(out, "%*s  ", MAX(VALUE_WIDTH - width, 0), "");
        if (measured && !is_bound && strcmp(confidence, confidence_names[OBSERVED]) != 0) {
            fprintf(out, "%s confidence: ", confidence);
        }
        fputs(text_cell(how).text, out);
    }
}

static void print_fact(FILE *out, const json_t *report, const Fact *fact)
{
    json_t *claimed = report_get(report, "claimed", fact->key);
    fprintf(out, "%c %-*s", disagrees(report, fact) ? '!' : ' ',
            fact->kind == FIGURES ? 0 : LABEL_WIDTH, fact->label);
    if (fact->kind == TEXT && claimed) {
        fputs(value_cell(claimed, TEXT).text, out);
    } else if (fact->kind == FIGURES) {
        print_figures(out, claimed ? claimed : report_get(report, "measured", fact->key));
    } else if (fact->kind == TRIALS) {
        print_trials(out, report, fact);
    } else {
        print_comparison(out, report, fact);
    }
    fputc('\n', out);
}

static void print_failures(FILE *out, const json_t *failures)
{
    for (size_t i = 0; i < json_array_size(failures); i++) {
        const json_t *failure = json_array_get(failures, i);
        const char *step = json_string_value(json_object_get(failure, "step"));
        fprintf(out, "%s  %s: %s%s%s: %s\n", i ? "" : "\nFailures\n",
                json_string_value(json_object_get(failure, "experiment")),
                json_string_value(json_object_get(failure, "kind")), step ? " at " : "",
                step ? step : "", json_string_value(json_object_get(failure, "detail")));
    }
}

void probe_print(FILE *out, const json_t *report)
{
    const Fact *heading = NULL;
    for (const Fact *fact = facts; fact < facts + fact_count; fact++) {
        if (fact->kind == HEADING) {
            heading = fact;
        } else if (report_get(report, "claimed", fact->key) ||
                   report_get(report, "evidence", fact->key)) {
            if (heading == facts) {
                fprintf(out, "%s\n", heading->label);
            } else if (heading) {
                fprintf(out, "\n%-*s%-*s %s\n", LABEL_WIDTH + 2, heading->label, VALUE_WIDTH,
                        "Claimed", "Measured");
            }
            heading = NULL;
            print_fact(out, report, fact);
        }
    }
    print_failures(out, json_object_get(report, "failures"));
    if (json_array_size(json_object_get(report, "disagreements")) > 0) {
        fputs("\n! marks what differs from the driver's claim.\n", out);
    }
}
