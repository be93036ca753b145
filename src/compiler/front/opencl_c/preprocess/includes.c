// Finds and opens headers. Those given to clCompileProgram come first; then, for a name in quotes,
// the folder of the file that asks; then each -I folder; and last the working folder.
#include "compiler/front/opencl_c/preprocess/preprocessor.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    INCLUDE_DEPTH_LIMIT = 200,
    INCLUSION_LIMIT = 20000,
};

typedef struct HeaderName {
    const char *text; // NULL after an error
    bool is_quoted;
} HeaderName;

typedef struct Header {
    const char *path;
    const char *identity;
    const SourceText *embedded; // NULL for a file
    uint64_t size;
} Header;

static HeaderName spell_header_name(Preprocessor *preprocessor, TokenSpan tokens)
{
    if (tokens.count > 0 && tokens.items[0].kind == TOKEN_STRING) {
        const Token *string = &tokens.items[0];
        return (HeaderName){
            arena_copy_text(preprocessor->arena, string->text + 1, string->length - 2), true};
    }
    for (size_t i = 1; i < tokens.count && tokens.items[0].kind == '<'; i++) {
        if (tokens.items[i].kind == '>') {
            Text text = {.arena = preprocessor->arena};
            spell_tokens((TokenSpan){tokens.items + 1, i - 1}, &text);
            return (HeaderName){text_string(&text), false};
        }
    }
    return (HeaderName){0};
}

static HeaderName read_header_name(Preprocessor *preprocessor, Location location, TokenSpan tokens)
{
    HeaderName name = spell_header_name(preprocessor, tokens);
    if (!name.text) {
        TokenBuffer *expanded = take_token_buffer(preprocessor);
        expand_tokens(preprocessor, tokens, expanded);
        name = spell_header_name(preprocessor, span_of(expanded));
        give_back_token_buffer(preprocessor, expanded);
    }
    if (!name.text) {
        report_error(preprocessor->sources, location, "expected \"FILE\" or <FILE>");
    }
    return name;
}

// The path without its "." and "folder/.." steps, for headers that are in no file system.
static const char *simplify_path(Arena *arena, const char *path)
{
    char *simple = arena_alloc(arena, strlen(path) + 2);
    size_t length = 0;
    size_t removable_steps = 0;
    while (*path != '\0') {
        size_t step = strcspn(path, "/");
        bool goes_up = step == 2 && memcmp(path, "..", 2) == 0;
        if (goes_up && removable_steps > 0) {
            do {
                length--;
            } while (length > 0 && simple[length - 1] != '/');
            removable_steps--;
        } else if (step > 1 || (step == 1 && *path != '.')) {
            memcpy(simple + length, path, step);
            length += step;
            simple[length++] = '/';
            removable_steps += !goes_up;
        }
        path += step + (path[step] == '/');
    }
    simple[length - (length > 0)] = '\0';
    return simple;
}

static bool find_embedded(Preprocessor *preprocessor, const char *path, Header *header)
{
    const CompileRequest *request = preprocessor->request;
    if (preprocessor->embedded_headers.count == 0) {
        // Backwards, since the first header of a name is the one that counts.
        for (size_t i = request->header_count; i-- > 0;) {
            map_put_string(preprocessor->arena, &preprocessor->embedded_headers,
                           simplify_path(preprocessor->arena, request->headers[i].name),
                           (void *)&request->headers[i]);
        }
    }
    const SourceText *text =
        map_get_string(&preprocessor->embedded_headers, simplify_path(preprocessor->arena, path));
    if (text) {
        *header = (Header){text->name, text->name, text, text->length};
    }
    return text != NULL;
}

// Only regular files count: reading a device or a pipe might never end.
static bool find_file(Preprocessor *preprocessor, const char *path, Header *header)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    const char *identity = text_format(preprocessor->arena, "/%jx:%jx", (uintmax_t)status.st_dev,
                                       (uintmax_t)status.st_ino);
    *header = (Header){path, identity, NULL, (uint64_t)status.st_size};
    return true;
}

static bool find_header(Preprocessor *preprocessor, HeaderName name, Header *header)
{
    if (strlen(name.text) >= PATH_MAX) {
        return false;
    }
    const char *asker = current_file(preprocessor)->path;
    const char *slash = strrchr(asker, '/');
    bool is_relative = name.text[0] != '/';
    const char *beside =
        name.is_quoted && is_relative && slash
            ? text_format(preprocessor->arena, "%.*s/%s", (int)(slash - asker), asker, name.text)
            : NULL;
    if ((beside && find_embedded(preprocessor, beside, header)) ||
        find_embedded(preprocessor, name.text, header) ||
        (beside && find_file(preprocessor, beside, header))) {
        return true;
    }
    const BuildOptions *options = preprocessor->request->options;
    for (size_t i = 0; is_relative && i < options->include_folders.count; i++) {
        const char *path =
            text_format(preprocessor->arena, "%s/%s", options->include_folders.items[i], name.text);
        if (find_embedded(preprocessor, path, header) || find_file(preprocessor, path, header)) {
            return true;
        }
    }
    return find_file(preprocessor, name.text, header);
}

static bool read_file(const char *path, char *bytes, size_t size)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return false;
    }
    size_t done = 0;
    while (done < size) {
        ssize_t count = read(descriptor, bytes + done, size - done);
        if (count <= 0) {
            break;
        }
        done += (size_t)count;
    }
    close(descriptor);
    return done == size;
}

static SourceSpan load_header(Preprocessor *preprocessor, Location location, const Header *header)
{
    Sources *sources = preprocessor->sources;
    if (header->size > SOURCE_SIZE_LIMIT) {
        report_fatal(sources, location, "'%s' is larger than %d MiB", header->path,
                     SOURCE_SIZE_LIMIT >> 20);
    }
    if (header->embedded) {
        return sources_add(sources, header->path, header->embedded->text, header->size, false);
    }
    char *bytes = arena_alloc(preprocessor->arena, header->size);
    if (!read_file(header->path, bytes, header->size)) {
        report_fatal(sources, location, "cannot read '%s'", header->path);
    }
    return sources_add(sources, header->path, bytes, header->size, false);
}

void include_header(Preprocessor *preprocessor, Location location, TokenSpan line)
{
    Sources *sources = preprocessor->sources;
    location = line.count ? line.items[0].location : location;
    HeaderName name = read_header_name(preprocessor, location, line);
    if (!name.text) {
        return;
    }
    if (preprocessor->files.count > INCLUDE_DEPTH_LIMIT) {
        report_fatal(sources, location, "#include is nested more than %d deep",
                     INCLUDE_DEPTH_LIMIT);
    }
    if (++preprocessor->inclusion_count > INCLUSION_LIMIT) {
        report_fatal(sources, location, "the program includes headers more than %d times",
                     INCLUSION_LIMIT);
    }
    Header header;
    if (!find_header(preprocessor, name, &header)) {
        // What follows would only give errors about the declarations that are missing.
        report_fatal(sources, location, "'%s' file not found", name.text);
    }
    if (!map_get_string(&preprocessor->once_only_files, header.identity)) {
        open_source_file(preprocessor, load_header(preprocessor, location, &header), header.path,
                         header.identity);
    }
}

bool header_exists(Preprocessor *preprocessor, Location location, TokenSpan name)
{
    HeaderName spelled = read_header_name(preprocessor, location, name);
    Header header;
    return spelled.text && find_header(preprocessor, spelled, &header);
}
