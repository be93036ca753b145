#include "tools/command/emulate/suppressions.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "tools/command/command.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

// Returns what is wrong with the line, or NULL.
static const char *add_rule(json_t *rules, char *line)
{
    line[strcspn(line, "#")] = '\0';
    for (char *at = line; *at; at++) {
        *at = (char)(isspace((unsigned char)*at) ? ' ' : *at);
    }
    line += strspn(line, " ");
    size_t length = strcspn(line, " ");
    for (char *at = line + length; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    unsigned kinds = 0;
    if (!finding_kinds_parse(line + length, &kinds)) {
        return "a kernel's name may be followed only by kinds of finding; see 'anycl run --help'";
    }
    if (length > 0 &&
        json_array_append_new(rules, json_pack("{ss% si}", "kernel", line, length, "kinds",
                                               kinds ? (int)kinds : -1)) != 0) {
        return "it is not UTF-8";
    }
    return NULL;
}

bool suppressions_read(Suppressions *suppressions, const char *path)
{
    FILE *file = fopen(path, "re");
    suppressions->rules = json_array();
    char *line = NULL;
    size_t capacity = 0;
    const char *fault = NULL;
    ssize_t length = 0;
    for (size_t number = 1; file && !fault && (length = getline(&line, &capacity, file)) > 0;
         number++) {
        size_t mark = strncmp(line, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
        fault = strlen(line) < (size_t)length ? "it is not UTF-8"
                                              : add_rule(suppressions->rules, line + mark);
        if (fault) {
            failure("%s, line %zu: %s", path, number, fault);
        }
    }
    bool is_read = file && !ferror(file);
    if (!is_read) {
        failure("cannot read %s: %s", path, strerror(errno));
    }
    if (file) {
        fclose(file);
    }
    free(line);
    if (!is_read || fault) {
        suppressions_release(suppressions);
    }
    return is_read && !fault;
}

void suppressions_release(Suppressions *suppressions)
{
    json_decref(suppressions->rules);
    suppressions->rules = NULL;
}

bool is_suppressed(const Suppressions *suppressions, const json_t *finding)
{
    unsigned kind = 0;
    finding_kinds_parse(string_field(finding, "kind"), &kind);
    for (size_t i = 0; i < json_array_size(suppressions->rules); i++) {
        const json_t *rule = json_array_get(suppressions->rules, i);
        if ((json_integer_value(json_object_get(rule, "kinds")) & kind) &&
            fnmatch(string_field(rule, "kernel"), string_field(finding, "kernel"), 0) == 0) {
            return true;
        }
    }
    return false;
}
