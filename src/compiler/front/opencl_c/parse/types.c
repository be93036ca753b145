// Declaration specifiers, qualifiers and type names.
#include <string.h>

#include "compiler/front/opencl_c/parse/parser.h"

// The specifiers seen so far.
typedef struct TypeWords {
    const Type *type; // from anything but short, long, signed and unsigned
    bool is_keyword;  // rather than a name, so that those four may go with it
    unsigned shorts;
    unsigned longs;
    Keyword sign;
    Qualifiers qualifiers;
    IrImageAccess access;
    bool is_pipe;
    bool defers_double;
} TypeWords;

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && memcmp(text, word, length) == 0;
}

static const Type *pointer_sized_type(Parser *parser, const char *name, size_t length)
{
    static const char *const names[] = {"size_t", "ptrdiff_t", "uintptr_t", "intptr_t"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (is_word(name, length, names[i])) {
            Type *type =
                type_copy(parser->arena, type_integer(parser->checker->pointer_size, i % 2 == 1));
            type->spelling = names[i];
            type->is_pointer_sized = true;
            return type;
        }
    }
    return NULL;
}

const Type *parser_named_type(Parser *parser, const char *name, size_t length)
{
    static const char *const widths[] = {[1] = "", "2", "3", "4", [8] = "8", [16] = "16"};
    size_t stem = MIN(strcspn(name, "0123456789"), length);
    for (TypeKind kind = TYPE_CHAR; kind < TYPE_IMAGE; kind++) {
        if (!is_word(name, stem, type_basic(kind)->spelling)) {
            continue;
        }
        for (unsigned width = 1; width < COUNT_OF(widths); width++) {
            if (widths[width] && is_word(name + stem, length - stem, widths[width])) {
                return type_vector(type_basic(kind), width);
            }
        }
    }
    if (is_word(name, length, "__int128_t") || is_word(name, length, "__uint128_t")) {
        return type_integer(sizeof(Int128), name[2] == 'i');
    }
    if (is_word(name, length, "cl_mem_fence_flags")) {
        return type_basic(TYPE_UINT);
    }
    if (is_word(name, length, "image2d_depth_t")) {
        return type_depth_image(parser->arena, IR_IMAGE_2D, IR_ACCESS_NONE);
    }
    if (is_word(name, length, "image2d_array_depth_t")) {
        return type_depth_image(parser->arena, IR_IMAGE_2D_ARRAY, IR_ACCESS_NONE);
    }
    return pointer_sized_type(parser, name, length);
}

static const Symbol *find_type_symbol(Parser *parser, const Token *token)
{
    const Symbol *symbol = token_is_name(token) ? scope_find(parser, token->name) : NULL;
    return symbol && symbol->kind == SYMBOL_TYPE ? symbol : NULL;
}

static Keyword type_keyword(const Parser *parser, const Token *token)
{
    return parser_is_gnu_keyword(parser, token, "typeof") ? KEYWORD_TYPEOF : token_keyword(token);
}

bool parser_starts_type(Parser *parser, const Token *token)
{
    Keyword keyword = type_keyword(parser, token);
    return keyword == KEYWORD_NONE ? find_type_symbol(parser, token) != NULL
                                   : keyword <= KEYWORD_ATTRIBUTE;
}

bool parser_lacks_double(const Parser *parser, const Type *type)
{
    const Checker *checker = parser->checker;
    return type_lane(type)->kind == TYPE_DOUBLE && !checker->has_fp64 && !checker->in_library;
}

bool parser_allows_type(Parser *parser, Location location, const Type *type)
{
    Checker *checker = parser->checker;
    if (checker->in_library) {
        return true;
    }
    if (parser_lacks_double(parser, type)) {
        check_error(checker, location, "'%s' needs cl_khr_fp64, which this device lacks",
                    type->spelling);
        return false;
    }
    if (type->kind == TYPE_IMAGE && !parser->target->has_images) {
        check_error(checker, location, "'%s' needs image support, which this device lacks",
                    type->spelling);
        return false;
    }
    return true;
}

static void add_space(Parser *parser, Location location, Qualifiers *qualifiers, IrSpace space)
{
    if (qualifiers->has_space && qualifiers->space != space) {
        check_error(parser->checker, location, "a type cannot be both %s and %s",
                    type_space_name(qualifiers->space), type_space_name(space));
    }
    qualifiers->has_space = true;
    qualifiers->space = space;
}

bool parse_qualifier(Parser *parser, Qualifiers *qualifiers)
{
    Keyword keyword = parser_keyword(parser);
    if (keyword < KEYWORD_CONST || keyword > KEYWORD_GENERIC_SPACE) {
        return false;
    }
    Location location = parser_advance(parser)->location;
    qualifiers->is_const |= keyword == KEYWORD_CONST;
    qualifiers->is_volatile |= keyword == KEYWORD_VOLATILE;
    qualifiers->is_restrict |= keyword == KEYWORD_RESTRICT;
    bool is_allowed =
        keyword != KEYWORD_GENERIC_SPACE ||
        check_feature(parser->checker, location, "'__generic'", FEATURE_GENERIC_SPACE);
    if (keyword >= KEYWORD_PRIVATE && is_allowed) {
        add_space(parser, location, qualifiers, keyword - KEYWORD_PRIVATE);
    }
    return true;
}

static const Type *parse_typeof(Parser *parser)
{
    parser_advance(parser);
    parser_expect(parser, '(');
    const Type *type = NULL;
    if (parser_starts_type(parser, parser->reading.token)) {
        type = parse_type_name(parser);
    } else {
        Expr *expr = parse_expression(parser);
        type = expr->kind == EXPR_FUNCTION ? check_value(parser->checker, expr)->type : expr->type;
        type = expr->is_lvalue ? type : type_unqualified(parser->arena, type);
    }
    parser_expect(parser, ')');
    return type;
}

static const Type *parse_keyword_type(Parser *parser, Specifiers *specifiers)
{
    static const TypeKind kinds[] = {
        [KEYWORD_VOID] = TYPE_VOID,   [KEYWORD_BOOL] = TYPE_BOOL,     [KEYWORD_CHAR] = TYPE_CHAR,
        [KEYWORD_INT] = TYPE_INT,     [KEYWORD_INT128] = TYPE_INT128, [KEYWORD_HALF] = TYPE_HALF,
        [KEYWORD_FLOAT] = TYPE_FLOAT, [KEYWORD_DOUBLE] = TYPE_DOUBLE};
    Keyword keyword = type_keyword(parser, parser->reading.token);
    if (keyword == KEYWORD_STRUCT || keyword == KEYWORD_UNION) {
        return parse_record(parser, specifiers);
    }
    if (keyword == KEYWORD_ENUM) {
        return parse_enum(parser);
    }
    if (keyword == KEYWORD_TYPEOF) {
        return parse_typeof(parser);
    }
    parser_advance(parser);
    if (keyword == KEYWORD_AUTO_TYPE) {
        specifiers->is_deduced = true;
        return type_basic(TYPE_VOID);
    }
    if (keyword >= KEYWORD_IMAGE_1D) {
        return type_image(parser->arena, keyword - KEYWORD_IMAGE_1D, IR_ACCESS_NONE);
    }
    return type_basic(kinds[keyword]);
}

static bool has_modifier(const TypeWords *words)
{
    return words->shorts > 0 || words->longs > 0 || words->sign != KEYWORD_NONE;
}

static void set_type(Parser *parser, Location location, TypeWords *words, const Type *type)
{
    if (words->type) {
        check_error(parser->checker, location, "a declaration cannot name two types");
        type = type_basic(TYPE_ERROR);
    }
    bool is_deferred = words->defers_double && parser_lacks_double(parser, type);
    words->type =
        is_deferred || parser_allows_type(parser, location, type) ? type : type_basic(TYPE_ERROR);
}

static bool parse_type_word(Parser *parser, TypeWords *words, Specifiers *specifiers)
{
    const Token *token = parser->reading.token;
    bool has_type = words->type || has_modifier(words);
    Keyword keyword = has_type ? token_keyword(token) : type_keyword(parser, token);
    if (keyword == KEYWORD_NONE) {
        const Symbol *symbol = has_type ? NULL : find_type_symbol(parser, token);
        if (symbol) {
            set_type(parser, parser_advance(parser)->location, words, symbol->type);
        }
        return symbol != NULL;
    }
    if (keyword >= KEYWORD_SHORT && keyword <= KEYWORD_UNSIGNED) {
        if (keyword >= KEYWORD_SIGNED && words->sign != KEYWORD_NONE && words->sign != keyword) {
            check_error(parser->checker, token->location, "a type cannot be signed and unsigned");
        }
        words->shorts += keyword == KEYWORD_SHORT;
        words->longs += keyword == KEYWORD_LONG;
        words->sign = keyword >= KEYWORD_SIGNED ? keyword : words->sign;
        return parser_advance(parser);
    }
    if (keyword >= KEYWORD_READ_ONLY && keyword <= KEYWORD_READ_WRITE) {
        IrImageAccess access = IR_ACCESS_READ_ONLY + (keyword - KEYWORD_READ_ONLY);
        if (words->access != IR_ACCESS_NONE && words->access != access) {
            check_error(parser->checker, token->location, "a type has one access qualifier");
        }
        words->access = access;
        return parser_advance(parser);
    }
    if (keyword == KEYWORD_PIPE) {
        words->is_pipe = true;
        return parser_advance(parser);
    }
    if (keyword > KEYWORD_TYPEOF) {
        return parse_qualifier(parser, &words->qualifiers);
    }
    words->is_keyword = keyword <= KEYWORD_DOUBLE;
    set_type(parser, token->location, words, parse_keyword_type(parser, specifiers));
    return true;
}

static bool parse_declaration_word(Parser *parser, Specifiers *specifiers)
{
    const Token *token = parser->reading.token;
    Keyword keyword = token_keyword(token);
    switch (keyword) {
    case KEYWORD_ATTRIBUTE:
        parse_attributes(parser, &specifiers->attributes);
        return true;
    case KEYWORD_ALIGNAS:
        parse_alignas(parser, &specifiers->attributes);
        return true;
    case KEYWORD_TYPEDEF:
    case KEYWORD_EXTERN:
    case KEYWORD_STATIC:
        if (specifiers->storage != KEYWORD_NONE && specifiers->storage != keyword) {
            check_error(parser->checker, token->location, "a declaration has one storage class");
        }
        specifiers->storage = keyword;
        break;
    case KEYWORD_AUTO:
        check_error(parser->checker, token->location, "OpenCL C has no '%s' storage class",
                    token->name->text);
        break;
    case KEYWORD_INLINE:
    case KEYWORD_KERNEL:
    case KEYWORD_ELEMENTWISE:
    case KEYWORD_NORETURN:
    case KEYWORD_EXTENSION:
        specifiers->is_inline |= keyword == KEYWORD_INLINE;
        specifiers->is_kernel |= keyword == KEYWORD_KERNEL;
        specifiers->is_elementwise |= keyword == KEYWORD_ELEMENTWISE;
        break;
    default:
        return false;
    }
    return parser_advance(parser);
}

static const Type *apply_modifiers(Parser *parser, Location location, const TypeWords *words)
{
    TypeKind kind = words->type ? words->type->kind : TYPE_INT;
    bool is_sized = words->shorts > 0 || words->longs > 0;
    bool takes_them = kind == TYPE_INT || ((kind == TYPE_CHAR || kind == TYPE_INT128) && !is_sized);
    if (kind == TYPE_ERROR) {
        return words->type;
    }
    if (!takes_them || (words->type && !words->is_keyword) || words->longs > 2 ||
        (words->shorts > 0 && words->shorts + words->longs > 1)) {
        return check_error(parser->checker, location, "these words do not make a type")->type;
    }
    unsigned size =
        words->longs ? 8 * words->longs : type_basic(words->shorts ? TYPE_SHORT : kind)->size;
    return type_integer(size, words->sign != KEYWORD_UNSIGNED);
}

static const Type *apply_pipe(Parser *parser, Location location, const Type *packet)
{
    Checker *checker = parser->checker;
    bool is_data = type_is_arithmetic(type_lane(packet)) || type_is_aggregate(packet) ||
                   packet->kind == TYPE_POINTER;
    if (!is_data || !type_is_complete(packet)) {
        return check_error(checker, location, "a pipe cannot carry a '%s'",
                           check_spell(checker, packet))
            ->type;
    }
    return type_pipe(parser->arena, packet, checker->pointer_size);
}

static const Type *apply_access(Parser *parser, Location location, const Type *type,
                                IrImageAccess access)
{
    Checker *checker = parser->checker;
    if (!type_is_memory_object(type)) {
        return check_error(checker, location, "only an image or a pipe takes an access qualifier")
            ->type;
    }
    if (type->kind == TYPE_PIPE && access == IR_ACCESS_READ_WRITE) {
        return check_error(checker, location, "a pipe is either read_only or write_only")->type;
    }
    if (type->access != IR_ACCESS_NONE && type->access != access) {
        check_error(checker, location, "a type has one access qualifier");
    }
    if (access == IR_ACCESS_READ_WRITE) {
        check_feature(checker, location, "'read_write'", FEATURE_READ_WRITE_IMAGES);
    }
    if (access != IR_ACCESS_READ_ONLY && type->image_kind == IR_IMAGE_3D) {
        check_feature(checker, location, "a writable 'image3d_t'", FEATURE_3D_IMAGE_WRITES);
    }
    Type *image = type_copy(parser->arena, type);
    image->access = access;
    return image;
}

// C90 made a declaration without a type an int, and Clang still allows it.
static const Type *missing_type(Parser *parser, const Token *start)
{
    const Token *token = parser->reading.token;
    const Token *next = parser_peek_next(parser);
    if (token_is_name(token) && (next->kind == TOKEN_IDENTIFIER || next->kind == '*')) {
        parser_advance(parser);
        const Type *error = check_unknown_name(parser->checker, token, "unknown type name")->type;
        // Words such as `pipe` stand before a type, which is then not worth another complaint.
        if (parser_starts_type(parser, next)) {
            parse_specifiers(parser);
        }
        return error;
    }
    if (token == start) {
        parser_syntax_error(parser, "a type");
        return type_basic(TYPE_ERROR);
    }
    check_warning(parser->checker, start->location, "no type is named here, so it is 'int'");
    return type_basic(TYPE_INT);
}

static const Type *apply_qualifiers(Parser *parser, Location location, const Type *type,
                                    Qualifiers qualifiers)
{
    if (qualifiers.has_space) {
        Qualifiers own = type->qualifiers;
        add_space(parser, location, &own, qualifiers.space);
    }
    if (qualifiers.is_restrict && type_without_arrays(type)->kind != TYPE_POINTER &&
        type->kind != TYPE_ERROR) {
        check_error(parser->checker, location, "only a pointer can be restrict");
    }
    return type_qualified(parser->arena, type, qualifiers);
}

Specifiers parse_declaration_specifiers(Parser *parser, Attributes leading, bool defers_double)
{
    TypeWords words = {.defers_double = defers_double};
    const Token *start = parser->reading.token;
    Specifiers specifiers = {.location = start->location, .attributes = leading};
    parser_enter(parser);
    for (;;) {
        if (parse_type_word(parser, &words, &specifiers) ||
            parse_declaration_word(parser, &specifiers)) {
            continue;
        }
        if (words.type || has_modifier(&words)) {
            break;
        }
        words.type = missing_type(parser, start);
    }
    parser_leave(parser);
    const Type *type =
        has_modifier(&words) ? apply_modifiers(parser, start->location, &words) : words.type;
    if (words.is_pipe && type->kind != TYPE_ERROR) {
        type = apply_pipe(parser, start->location, type);
    }
    if (words.access != IR_ACCESS_NONE && type->kind != TYPE_ERROR) {
        type = apply_access(parser, start->location, type, words.access);
    }
    specifiers.type = apply_qualifiers(parser, start->location, type, words.qualifiers);
    return specifiers;
}

Specifiers parse_specifiers(Parser *parser)
{
    return parse_declaration_specifiers(parser, (Attributes){0}, false);
}

const Type *parse_type_name(Parser *parser)
{
    parser_enter(parser);
    Specifiers specifiers = parse_specifiers(parser);
    Declarator declarator = parse_declarator(parser, &specifiers);
    parser_leave(parser);
    if (declarator.name || specifiers.storage != KEYWORD_NONE || specifiers.is_deduced ||
        declarator.type->kind == TYPE_FUNCTION) {
        return check_error(parser->checker, declarator.location, "expected only an object's type")
            ->type;
    }
    return declarator.type;
}
