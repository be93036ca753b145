// libarchive does the unpacking. It does not check gzip's checksum, though, so a damaged digit
// would pass. The file therefore reaches it through zlib, which does, and hands other formats on
// unchanged.
#include "tools/command/solve/input.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

static bool fail(Input *input, const char *problem)
{
    if (!input->problem[0]) {
        snprintf(input->problem, sizeof input->problem, "%s", problem);
    }
    return false;
}

static bool fail_to_unpack(Input *input)
{
    const char *cause = archive_error_string(input->archive);
    char problem[sizeof input->problem];
    snprintf(problem, sizeof problem, "the compressed data is damaged or truncated (%s)",
             cause ? cause : "it cannot be read");
    return fail(input, problem);
}

static la_ssize_t read_packed(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    Input *input = context;
    *bytes = input->packed;
    int count = gzread(input->file, input->packed, sizeof input->packed);
    int code = Z_OK;
    gzerror(input->file, &code);
    if (code != Z_OK) {
        fail(input, code == Z_ERRNO ? strerror(errno) : "the gzip data is damaged or truncated");
        return -1;
    }
    return count;
}

static bool open_archive(Input *input, const char *path)
{
    input_close(input);
    input->file = gzopen(path, "rb");
    if (!input->file) {
        return fail(input, strerror(errno));
    }
    input->archive = archive_read_new();
    if (!input->archive) {
        return fail(input, "out of memory");
    }
    archive_read_support_filter_bzip2(input->archive);
    archive_read_support_filter_xz(input->archive);
    archive_read_support_filter_zstd(input->archive);
    archive_read_support_format_tar(input->archive);
    archive_read_support_format_zip(input->archive);
    archive_read_support_format_raw(input->archive);
    archive_read_support_format_empty(input->archive);
    return archive_read_open(input->archive, input, NULL, read_packed, NULL) == ARCHIVE_OK ||
           fail_to_unpack(input);
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcasecmp(text + strlen(text) - strlen(end), end) == 0;
}

static const char *last_part(const char *path, const char *end)
{
    while (end > path && end[-1] != '/') {
        end--;
    }
    return end;
}

// macOS adds a hidden file for each real one.
static bool is_candidate(const char *path, Member member)
{
    return *last_part(path, path + strlen(path)) != '.' && ends_with(path, ".mtx") &&
           ends_with(path, "_b.mtx") == (member == MEMBER_RIGHT_HAND_SIDE);
}

static bool is_named_after_folder(const char *path, Member member)
{
    const char *name = last_part(path, path + strlen(path));
    if (name == path) {
        return false;
    }
    const char *folder = last_part(path, name - 1);
    size_t length = (size_t)(name - 1 - folder);
    return strncmp(name, folder, length) == 0 &&
           strcasecmp(name + length, member == MEMBER_MATRIX ? ".mtx" : "_b.mtx") == 0;
}

// Stops at the member that is named after its folder, or at the first candidate if that will do.
static bool find_member(Input *input, Member member, bool takes_any, size_t *candidates)
{
    for (;;) {
        struct archive_entry *entry = NULL;
        int status = archive_read_next_header(input->archive, &entry);
        int format = archive_format(input->archive);
        if (status < ARCHIVE_WARN) {
            return fail_to_unpack(input);
        }
        if (format == ARCHIVE_FORMAT_RAW || format == ARCHIVE_FORMAT_EMPTY) {
            return true;
        }
        if (status == ARCHIVE_EOF) {
            return false;
        }
        const char *path = archive_entry_pathname(entry);
        if (path && is_named_after_folder(path, member)) {
            return true;
        }
        if (path && is_candidate(path, member) && ++*candidates > 0 && takes_any) {
            return true;
        }
    }
}

static bool can_be_read_again(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

bool input_open(Input *input, const char *path, Member member)
{
    size_t candidates = 0;
    if (!open_archive(input, path) || find_member(input, member, false, &candidates)) {
        return !input->problem[0];
    }
    if (candidates == 1 && !can_be_read_again(path)) {
        return fail(input, "this archive cannot be read from a pipe; save it to a file first");
    }
    if (candidates == 1 && open_archive(input, path) &&
        find_member(input, member, true, &candidates)) {
        return !input->problem[0];
    }
    if (candidates > 1) {
        return fail(input, "the archive holds several such .mtx files; unpack it and name one");
    }
    return fail(input, member == MEMBER_MATRIX
                           ? "the archive holds no matrix in an .mtx file"
                           : "the archive holds no right-hand side, whose name ends in _b.mtx");
}

void input_close(Input *input)
{
    archive_read_free(input->archive);
    if (input->file) {
        gzclose(input->file);
    }
    input->archive = NULL;
    input->file = NULL;
}

bool input_refill(Input *input)
{
    if (!input->archive || input->problem[0]) {
        return false;
    }
    la_ssize_t count = archive_format(input->archive) == ARCHIVE_FORMAT_EMPTY
                           ? 0
                           : archive_read_data(input->archive, input->bytes, sizeof input->bytes);
    if (count < 0) {
        return fail_to_unpack(input);
    }
    input->next = 0;
    input->end = (size_t)count;
    if (count == 0) { // the checksum comes after the archive's last member
        const void *rest = NULL;
        while (!gzdirect(input->file) && read_packed(input->archive, input, &rest) > 0) {
        }
        input_close(input);
    }
    return count > 0;
}
