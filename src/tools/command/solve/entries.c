// Memory follows what the file holds, never what its header claims.
#include "tools/command/solve/entries.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <zlib.h>

enum {
    LONGEST_LINE = 4096, // comments may be longer
    MOST_WORDS = 6,
    MOST_ROWS = 2000000000,
    MOST_ENTRIES = 1000000000, // twice this, for both triangles, fits the solver's ints
};

typedef struct Reader {
    gzFile input;
    EntryFile *file;
    uint32_t line;
    char text[LONGEST_LINE + 1];
    char *words[MOST_WORDS];
    size_t word_count;
    bool has_failed;
    bool is_array;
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
    int next = gzgetc(reader->input);
    bool is_at_end = next == -1;
    reader->line += !is_at_end;
    for (; next != -1 && next != '\n' && next != '\r'; next = gzgetc(reader->input)) {
        if (next == '\0') {
            return fail(reader, "this is not plain text; save it as ASCII or UTF-8");
        }
        if (length < LONGEST_LINE) {
            reader->text[length++] = (char)next;
        } else if (reader->text[0] != '%') {
            return fail(reader, "the line is longer than 4,096 characters");
        }
    }
    if (next == '\r' && (next = gzgetc(reader->input)) != '\n' && next != -1) {
        gzungetc(next, reader->input);
    }
    reader->text[length] = '\0';
    int code = Z_OK;
    gzerror(reader->input, &code);
    if (next == -1 && code != Z_OK) {
        return fail(reader,
                    code == Z_ERRNO ? strerror(errno) : "the gzip data is damaged or truncated");
    }
    return !is_at_end;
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
        rest += wants_banner ? strspn(rest, " \t%") : 0;
        rest[strcspn(rest, "%")] = '\0';
        reader->word_count = 0;
        for (char *word = strtok(rest, " \t\f\v"); word && reader->word_count < MOST_WORDS;
             word = strtok(NULL, " \t\f\v")) {
            reader->words[reader->word_count++] = word;
        }
        bool is_comment = wants_banner && reader->text[0] == '%' && reader->word_count > 0 &&
                          strcasecmp(reader->words[0], "MatrixMarket") != 0;
        if (reader->word_count > 0 && !is_comment) {
            return true;
        }
    }
    return false;
}

static bool word_is(const Reader *reader, size_t index, const char *wanted)
{
    return index < reader->word_count && strcasecmp(reader->words[index], wanted) == 0;
}

static bool read_banner(Reader *reader)
{
    bool found = read_words(reader, true);
    if (reader->has_failed) {
        return false;
    }
    if (!found || !word_is(reader, 0, "MatrixMarket") || !word_is(reader, 1, "matrix") ||
        reader->word_count != 5) {
        return fail(reader, "expected a Matrix Market header, such as "
                            "'%%MatrixMarket matrix coordinate real symmetric'");
    }
    reader->is_array = word_is(reader, 2, "array");
    reader->file->is_symmetric = word_is(reader, 4, "symmetric") || word_is(reader, 4, "hermitian");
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
        !word_is(reader, 3, "integer")) {
        return fail(reader, "the header's field must be 'real' or 'integer'");
    }
    if (word_is(reader, 4, "skew-symmetric")) {
        return fail(reader, "the matrix is not symmetric: it is skew-symmetric");
    }
    return reader->file->is_symmetric || word_is(reader, 4, "general") ||
           fail(reader, "the header's symmetry must be 'general' or 'symmetric'");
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
    double value = 0;
    if (!parse_number(reader, index, &value)) {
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
    if (file->is_symmetric && file->rows != file->columns) {
        return file_error(file, reader->line, "the matrix is not square: it is %zu by %zu",
                          file->rows, file->columns);
    }
    if (!reader->is_array) {
        return parse_count(reader, 2, "header's entry count", 0, MOST_ENTRIES, promised);
    }
    uint64_t rows = file->rows;
    uint64_t count = file->is_symmetric ? rows * (rows + 1) / 2 : rows * file->columns;
    *promised = (size_t)count;
    return count <= MOST_ENTRIES ||
           fail(reader, "the header promises more than the limit of 1,000,000,000 entries");
}

bool add_entry(EntryFile *file, Entry entry)
{
    if (file->count == file->capacity) {
        size_t capacity = 2 * file->capacity + 1024;
        Entry *larger = reallocarray(file->entries, capacity, sizeof *larger);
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
        bool is_cut = gzeof(reader->input) && reader->word_count < 3 && !reader->is_array;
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
    return (entry.value == 0 && row != column) || add_entry(file, entry);
}

static bool read_body(Reader *reader, size_t promised)
{
    const EntryFile *file = reader->file;
    size_t row = 1;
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
            row = file->is_symmetric ? column : 1;
        }
    }
    if (read_words(reader, false)) {
        return file_error(file, reader->line,
                          "there are more entries than the %zu that the header promises", promised);
    }
    return !reader->has_failed;
}

bool read_entries(const char *path, EntryFile *file)
{
    *file = (EntryFile){.path = path};
    Reader reader = {.input = gzopen(path, "rb"), .file = file};
    if (!reader.input) {
        return file_error(file, 0, "%s", strerror(errno));
    }
    size_t promised = 0;
    bool is_read =
        read_banner(&reader) && read_sizes(&reader, &promised) && read_body(&reader, promised);
    gzclose(reader.input);
    return is_read;
}
