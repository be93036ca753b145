// Starts a parser, and reads a program's declarations.
#include <string.h>

#include "compiler/front/opencl_c/parse/parser.h"

static void define_keywords(Parser *parser)
{
    static const char *const spellings[KEYWORD_COUNT] = {
        "",
#define KEYWORD(enumerator, spellings) spellings,
#include "compiler/front/opencl_c/parse/keywords.def"
#undef KEYWORD
    };
    for (unsigned keyword = 1; keyword < KEYWORD_COUNT; keyword++) {
        for (const char *word = spellings[keyword]; *word; word += strspn(word, " ")) {
            size_t length = strcspn(word, " ");
            char *text = arena_copy_text(parser->arena, word, length);
            preprocessor_name(parser->preprocessor, text)->keyword = (uint16_t)keyword;
            word += length;
        }
    }
    if (parser->checker->has_generic_space) {
        preprocessor_name(parser->preprocessor, "generic")->keyword = KEYWORD_GENERIC_SPACE;
    }
    if (!check_lacks_feature(parser->checker, FEATURE_PIPES)) {
        preprocessor_name(parser->preprocessor, "pipe")->keyword = KEYWORD_PIPE;
    }
}

Parser *parser_create(Arena *arena, Sources *sources, const CompileRequest *request)
{
    Checker *checker = ARENA_NEW(arena, Checker);
    *checker = (Checker){
        .arena = arena,
        .sources = sources,
        .options = request->options,
        .target = request->target,
        .pointer_size = request->target->pointer_bits / 8,
        .has_fp16 = compile_target_has(request->target, "cl_khr_fp16"),
        .has_fp64 = compile_target_has(request->target, "cl_khr_fp64"),
        .may_contract = true,
    };
    checker->has_generic_space = !check_lacks_feature(checker, FEATURE_GENERIC_SPACE);
    checker->has_global_variables = !check_lacks_feature(checker, FEATURE_GLOBAL_VARIABLES);
    Parser *parser = ARENA_NEW(arena, Parser);
    parser->arena = arena;
    parser->checker = checker;
    parser->target = request->target;
    parser->preprocessor = preprocessor_create(arena, sources, request);
    define_keywords(parser);
    return parser;
}

SymbolList parse_program(Parser *parser)
{
    parser_start(parser, preprocess_program(parser->preprocessor));
    while (!parser_at(parser, TOKEN_END)) {
        const Token *start = parser->reading.token;
        parse_pragmas(parser);
        if (!parser_accept(parser, ';')) {
            parse_declaration(parser, NULL, NULL);
            parser_recover(parser, start);
        }
    }
    parse_pragmas(parser);
    return parser->definitions;
}
