#include "patterns.h"

#define START KERNEL_START
#define END KERNEL_END

const Pattern chains[] = {
    {START "x = 1", " + x * @", "", "", ";" END},
    {START "x = !x", " && x != `", "", "", ";" END},
    {START "x++", ", x *= p[x]", "", "", ";" END},
    {START "x = *(p + 1", " + x", "", "", ");" END},
    {START, "p += x; x += *p; ", "x++;", "", END},
    {START "x = ", "x == ` ? @ : ", "1", "", ";" END},
    {START, "if (x == `) x = p[2]; else ", "x = 1;", "", END},
    {START, "if (x == `) return; ", "x++;", "", END},
    {START "switch (x) {", "case @: x = p[x + `]; break; ", "", "", "}" END},
    {START "switch (x) {", "case @: x = p[x]; ", "x++;", "", "}" END},
    {START "switch (x) {", "case @: ", "x++;", "", "}" END},
    {START, "if (x == `) goto a@; ", "x++;", "a@: x = p[x]; ", END},
    {START, "int v@ = 0; ", "while (x < 1) { x++;", "if (x == v@) break; v@ = p[x]; x = v@; ",
     "}" END},
    {START "global int *v0 = p + 1;", "global int *v` = out;", "do { x++;", "v@ = v`;",
     "} while (x < 1); x += *v0;" END},
    {START "int v0 = 1;", "int v` = get_global_id(0);", "do { x++;", "v@ = v`;",
     "} while (x < 1); x += v0;" END},
    {START "int a[] = {", "`, ", "", "", "}; x = a[x];" END},
    {START "struct {", "int m@; ", "", "", "} a = {1}, b = a; x = b.m0;" END},
    {"#define M0 1\n", "#define M` M@\n", START "x = M@;", "", END},
    {"", "#if 1\n", START "x++;" END "\n", "#endif\n", ""},
    {0},
};

const Pattern nests[] = {
    {START "x = ", "(", "x + 1", ")", ";" END},
    {START "x = ", "x + (", "1", ")", ";" END},
    {START "x = ", "x || !x && x | 1 ^ x & x == x < x << x + x * (", "x", ")", ";" END},
    {START "x = ", "- - ", "!x", "", ";" END},
    {START "x = ", "(int)", "!x", "", ";" END},
    {START "x = ", "abs(", "x - 1", ")", ";" END},
    {START "x = ", "p[", "!x", "]", ";" END},
    {START "x = ", "p[x + 1] ? ", "1", " : 0", ";" END},
    {START, "x = ", "1", "", ";" END},
    {START "x = ", "({", "!x", ";})", ";" END},
    {START "x = ", "(int){", "!x", "}", ";" END},
    {START "x = ", "sizeof(char[", "1", "])", ";" END},
    {START "x = ((int2)!x)", ".xy", "", "", ".x;" END},
    {START, "{", "x++;", "}", END},
    {START, "if (x < `) ", "out[0] = x++;", "", END},
    {START, "while (x < 1) ", "x = p[x + 1];", "", END},
    {START, "switch (p[x]) case 0: ", "x++;", "", END},
    {START "int ", "(", "y", ")", " = 1; x = y;" END},
    {START "int ", "*", "y", "", " = 0; x = !y;" END},
    {START "int y", "[1]", "", "", " = {1}; x = *(int *)y;" END},
    {START "int y = ", "{", "1", "}", "; x = y;" END},
    {START, "struct {", "int y;", "} s;", "x = sizeof s / 4;" END},
    {START, "__typeof__(", "x", ")", " y = 1; x = y;" END},
    {START, "int __attribute__((aligned(sizeof(", "int", "))))", " y = 1; x = y;" END},
    {"#define F(a) a\n" START "x = ", "F(", "1", ")", ";" END},
    {"#if ", "(", "1", ")", "\n" START "x++;" END "\n#endif"},
    {"int f0(int x) { return x + 1; }", "int f`(int x) { return f@(x) * !x; }", START "x = f@(x);",
     "", END},
    {"int f0(int x) { return x + 1; }",
     "int f`(int x) { if (x < 4) if (x < 3) if (x < 2) if (x < 1) x = f@(x); return x; }",
     START "x = f@(x);", "", END},
    {0},
};

static void append_numbered(Text *text, const char *piece, unsigned number)
{
    for (; *piece; piece++) {
        if (*piece == '@' || *piece == '`') {
            text_printf(text, "%u", number + (*piece == '`'));
        } else {
            text_append_bytes(text, piece, 1);
        }
    }
}

const char *pattern_text(Arena *arena, const Pattern *pattern, unsigned count)
{
    Text text = {.arena = arena};
    append_numbered(&text, pattern->start, count);
    for (unsigned i = 0; i < count; i++) {
        append_numbered(&text, pattern->opening, i);
    }
    append_numbered(&text, pattern->middle, count);
    for (unsigned i = 0; i < count; i++) {
        append_numbered(&text, pattern->closing, i);
    }
    append_numbered(&text, pattern->end, count);
    return text_string(&text);
}
