// Memory follows what the file holds, never what its header claims.
#include "tools/command/solve/entries.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    LONGEST_LINE = 1 << 20, // comments may be longer
    MOST_WORDS = 6,
    MOST_ROWS = 2000000000,
};

typedef struct Reader {
    Input input;
    EntryFile *file;
    uint32_t line;
    char text[LONGEST_LINE + 1];
    char *words[MOST_WORDS];
    size_t word_count;
    char *unsplit; // the rest of the line, after those words
    bool has_failed;
    bool is_array;
    bool is_plain; // has no header: a row of values on each line
} Reader;

bool file_error(const EntryFile *file, uint32_t line, const char *format, ...)
{
    fprintf(stderr, "anycl: %s:", file->path);
    if (line) {
        fprintf(stderr, "%u:", line);
    }
    fputc(' ', stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return false;
}

static bool fail(Reader *reader, const char *reason)
{
    reader->has_failed = true;
    return file_error(reader->file, reader->line, "%s", reason);
}

// False at the end of the file, and after an error.
static bool read_line(Reader *reader)
{
    size_t length = 0;
    int next = input_take(&reader->input);
    bool is_at_end = next == -1;
    reader->line += !is_at_end;
    for (; next != -1 && next != '\n' && next != '\r'; next = input_take(&reader->input)) {
        if (next == '\0') {
            return fail(reader, "this is not plain text; save it as ASCII or UTF-8");
        }
        if (length < LONGEST_LINE) {
            reader->text[length++] = (char)next;
        } else if (reader->text[0] != '%') {
            return fail(reader, "the line is longer than a million characters");
        }
    }
    if (next == '\r' && input_peek(&reader->input) == '\n') {
        input_take(&reader->input);
    }
    reader->text[length] = '\0';
    return reader->input.problem[0] ? fail(reader, reader->input.problem) : !is_at_end;
}

static void split_words(Reader *reader)
{
    reader->word_count = 0;
    char *next = reader->unsplit;
    while (reader->word_count < MOST_WORDS) {
        while (isspace((unsigned char)*next)) {
            next++;
        }
        if (!*next) {
            break;
        }
        reader->words[reader->word_count++] = next;
        while (*next && !isspace((unsigned char)*next)) {
            next++;
        }
        if (*next) {
            *next++ = '\0';
        }
    }
    reader->unsplit = next;
}

// Skips blank lines, and comments unless it is the banner that is wanted.
static bool read_words(Reader *reader, bool wants_banner)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    while (read_line(reader)) {
        char *rest = reader->text;
        if (reader->line == 1 && strncmp(rest, byte_order_mark, strlen(byte_order_mark)) == 0) {
            rest += strlen(byte_order_mark);
        }
        bool is_marked = wants_banner && rest[strspn(rest, " \t")] == '%';
        rest += wants_banner ? strspn(rest, " \t%") : 0;
        rest[strcspn(rest, wants_banner || reader->is_plain ? "%#" : "%")] = '\0';
        reader->unsplit = rest;
        split_words(reader);
        if (reader->word_count > 0 &&
            (!is_marked || strcasecmp(reader->words[0], "MatrixMarket") == 0)) {
            return true;
        }
    }
    return false;
}

static bool word_is(const Reader *reader, size_t index, const char *wanted)
{
    return index < reader->word_count && strcasecmp(reader->words[index], wanted) == 0;
}

static bool parse_banner(Reader *reader)
{
    if (!word_is(reader, 0, "MatrixMarket") || !word_is(reader, 1, "matrix") ||
        reader->word_count != 5) {
        return fail(reader, "expected a Matrix Market header, such as "
                            "'%%MatrixMarket matrix coordinate real symmetric'");
    }
    reader->is_array = word_is(reader, 2, "array");
    bool is_symmetric = word_is(reader, 4, "symmetric") || word_is(reader, 4, "hermitian");
    reader->file->mirror = word_is(reader, 4, "skew-symmetric") ? -1 : is_symmetric;
    if (!reader->is_array && !word_is(reader, 2, "coordinate")) {
        return fail(reader, "the header's format must be 'coordinate' or 'array'");
    }
    if (word_is(reader, 3, "complex")) {
        return fail(reader, "the matrix is complex; only real systems can be solved");
    }
    if (word_is(reader, 3, "pattern")) {
        return fail(reader, "the matrix is pattern-only: it has no values");
    }
    if (!word_is(reader, 3, "real") && !word_is(reader, 3, "double") &&
        !word_is(reader, 3, "integer") && !word_is(reader, 3, "unsigned-integer")) {
        return fail(reader, "the header's field must be 'real' or 'integer'");
    }
    return reader->file->mirror || word_is(reader, 4, "general") ||
           fail(reader, "the header's symmetry must be 'general', 'symmetric' or 'skew-symmetric'");
}

static bool parse_number(Reader *reader, size_t index, double *value)
{
    char *word = reader->words[index];
    char *end = NULL;
    *value = strtod(word, &end);
    if (end != word && (*end == 'D' || *end == 'd')) { // Fortran's exponent
        *end = 'e';
        *value = strtod(word, &end);
    }
    if (end == word || *end) {
        return file_error(reader->file, reader->line, "'%.40s' is not a number", word);
    }
    return isfinite(*value) || file_error(reader->file, reader->line, "the value '%.40s' is %s",
                                          word, isnan(*value) ? "NaN" : "infinite");
}

static bool parse_count(Reader *reader, size_t index, const char *what, size_t least, size_t most,
                        size_t *count)
{
    char *end = NULL;
    double value = (double)strtoll(reader->words[index], &end, 10); // far quicker than strtod
    if (*end && !parse_number(reader, index, &value)) {
        return false;
    }
    if (value != floor(value) || value < (double)least || value > (double)most) {
        return file_error(reader->file, reader->line,
                          "the %s %.40s is out of range: it must be a whole number from %zu to %zu",
                          what, reader->words[index], least, most);
    }
    *count = (size_t)value;
    return true;
}

static bool read_sizes(Reader *reader, size_t *promised)
{
    EntryFile *file = reader->file;
    if (!read_words(reader, false)) {
        return !reader->has_failed &&
               fail(reader, "the file is truncated: it ends before the sizes");
    }
    if (reader->word_count != (reader->is_array ? 2 : 3)) {
        return fail(reader, reader->is_array
                                ? "expected the header's sizes: rows and columns"
                                : "expected the header's sizes: rows, columns and entries");
    }
    if (!parse_count(reader, 0, "header's row count", 1, MOST_ROWS, &file->rows) ||
        !parse_count(reader, 1, "header's column count", 1, MOST_ROWS, &file->columns)) {
        return false;
    }
    if (file->mirror && file->rows != file->columns) {
        return file_error(file, reader->line, "the matrix is not square: it is %zu by %zu",
                          file->rows, file->columns);
    }
    if (!reader->is_array) {
        return parse_count(reader, 2, "header's entry count", 0, MOST_ENTRIES, promised);
    }
    uint64_t rows = file->rows;
    uint64_t count = file->mirror ? rows * (rows + file->mirror) / 2 : rows * file->columns;
    *promised = (size_t)count;
    return count <= MOST_ENTRIES ||
           fail(reader, "the header promises more than the limit of 1,000,000,000 entries");
}

bool add_entry(EntryFile *file, Entry entry)
{
    if (file->count == file->capacity) {
        size_t capacity = 2 * file->capacity + 1024;
        bool fits = capacity <= SIZE_MAX / sizeof(Entry);
        Entry *larger = fits ? realloc(file->entries, capacity * sizeof *larger) : NULL;
        if (!larger) {
            return file_error(file, entry.line, "out of memory");
        }
        file->entries = larger;
        file->capacity = capacity;
    }
    file->entries[file->count++] = entry;
    return true;
}

// For an array, `row` and `column` say where the value belongs, counting from 1.
static bool read_entry(Reader *reader, size_t row, size_t column)
{
    EntryFile *file = reader->file;
    if (reader->word_count != (reader->is_array ? 1 : 3)) {
        bool is_cut =
            input_peek(&reader->input) == -1 && reader->word_count < 3 && !reader->is_array;
        return file_error(file, reader->line, "%sexpected %s",
                          is_cut ? "the file is truncated: " : "",
                          reader->is_array ? "one value" : "a row, a column and a value");
    }
    if (!reader->is_array && (!parse_count(reader, 0, "row index", 1, file->rows, &row) ||
                              !parse_count(reader, 1, "column index", 1, file->columns, &column))) {
        return false;
    }
    Entry entry = {.row = (int32_t)row - 1, .column = (int32_t)column - 1, .line = reader->line};
    if (!parse_number(reader, reader->word_count - 1, &entry.value)) {
        return false;
    }
    if (file->mirror < 0 && row == column && entry.value != 0) {
        return fail(reader, "a skew-symmetric matrix has only zeros on its diagonal");
    }
    return (entry.value == 0 && row != column) || add_entry(file, entry);
}

static bool read_body(Reader *reader, size_t promised)
{
    const EntryFile *file = reader->file;
    size_t below_diagonal = file->mirror < 0; // where each column of a stored triangle starts
    size_t row = 1 + below_diagonal;
    size_t column = 1;
    for (size_t done = 0; done < promised; done++) {
        if (!read_words(reader, false)) {
            return !reader->has_failed &&
                   file_error(
                       file, reader->line,
                       "the file is truncated: it has %zu of the %zu entries that its header "
                       "promises",
                       done, promised);
        }
        if (!read_entry(reader, row, column)) {
            return false;
        }
        if (++row > file->rows) {
            column++;
            row = file->mirror ? column + below_diagonal : 1;
        }
    }
    if (read_words(reader, false)) {
        return file_error(file, reader->line,
                          "there are more entries than the %zu that the header promises", promised);
    }
    return !reader->has_failed;
}

static bool read_plain_row(Reader *reader)
{
    EntryFile *file = reader->file;
    size_t column = 0;
    for (; reader->word_count > 0; split_words(reader)) {
        for (size_t i = 0; i < reader->word_count; i++, column++) {
            Entry entry = {(int32_t)file->rows, (int32_t)column, .line = reader->line};
            if (strpbrk(reader->words[i], ",;")) {
                return file_error(file, reader->line,
                                  "'%.40s' is not a number; part columns by spaces or tabs, and "
                                  "write decimals with a point",
                                  reader->words[i]);
            }
            if (!parse_number(reader, i, &entry.value) || !add_entry(file, entry)) {
                return false;
            }
        }
    }
    if (file->rows++ > 0 && column != file->columns) {
        return file_error(file, reader->line, "this row has %zu values, but those before have %zu",
                          column, file->columns);
    }
    file->columns = column;
    return file->count <= MOST_ENTRIES || fail(reader, "there are more than 1,000,000,000 values");
}

static bool read_file(Reader *reader, Member member)
{
    bool has_words = read_words(reader, true);
    if (reader->has_failed) {
        return false;
    }
    reader->is_plain = member == MEMBER_RIGHT_HAND_SIDE && !word_is(reader, 0, "MatrixMarket");
    if (!reader->is_plain) {
        size_t promised = 0;
        reader->word_count *= has_words;
        return parse_banner(reader) && read_sizes(reader, &promised) && read_body(reader, promised);
    }
    for (; has_words; has_words = read_words(reader, false)) {
        if (!read_plain_row(reader)) {
            return false;
        }
    }
    return !reader->has_failed;
}

bool read_entries(const char *path, Member member, EntryFile *file)
{
    *file = (EntryFile){.path = path};
    Reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        return file_error(file, 0, "out of memory");
    }
    reader->file = file;
    bool is_read = input_open(&reader->input, path, member) ? read_file(reader, member)
                                                            : fail(reader, reader->input.problem);
    input_close(&reader->input);
    free(reader);
    return is_read;
}
