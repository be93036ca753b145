// The functions of pipes, whose types follow from the pipe's. Each becomes a call of the function
// in builtins/pipe.cl that has its name after two underscores.
#include <string.h>

#include "compiler/front/opencl_c/parse/parser.h"

bool parser_is_pipe_function(const Parser *parser, const char *name)
{
    static const char names[] =
        "read_pipe write_pipe get_pipe_num_packets get_pipe_max_packets "
        "reserve_read_pipe reserve_write_pipe commit_read_pipe commit_write_pipe "
        "work_group_reserve_read_pipe work_group_reserve_write_pipe "
        "work_group_commit_read_pipe work_group_commit_write_pipe "
        "sub_group_reserve_read_pipe sub_group_reserve_write_pipe "
        "sub_group_commit_read_pipe sub_group_commit_write_pipe";
    return strstr(name, "_pipe") && text_has_word(names, name, strlen(name)) &&
           !check_lacks_name(parser->checker, name);
}

static bool check_pipe(Parser *parser, Location location, const char *name, const Type *pipe)
{
    Checker *checker = parser->checker;
    bool reads = strstr(name, "read_") != NULL;
    bool writes = strstr(name, "write_") != NULL;
    if (!pipe || pipe->kind != TYPE_PIPE) {
        check_error(checker, location, "'%s' takes a pipe first", name);
        return false;
    }
    if ((reads || writes) && reads != (pipe->access == IR_ACCESS_READ_ONLY)) {
        check_error(checker, location, "'%s' needs a %s pipe", name,
                    reads ? "read_only" : "write_only");
        return false;
    }
    return !strstr(name, "sub_group_") ||
           check_feature(checker, location, name, FEATURE_SUB_GROUPS);
}

static Expr *call_library(Parser *parser, Location location, const char *name, ExprList arguments)
{
    Checker *checker = parser->checker;
    Symbol *function = parse_library_function(parser, text_format(parser->arena, "__%s", name));
    const Type *memory = function->type->parameters->items[0]->type;
    arguments.items[0] = check_node(checker, EXPR_PART, memory, location, arguments.items[0], NULL);
    return check_call(checker, location, NULL, function, arguments);
}

// The last argument points to the packet. The library gets its size instead, and finds its place.
static Expr *move_packet(Parser *parser, Location location, const char *name, ExprList arguments)
{
    Checker *checker = parser->checker;
    const Type *packet = arguments.items[0]->type->element;
    Expr **last = &arguments.items[arguments.count - 1];
    const Type *given = (*last)->type;
    bool reads = strcmp(name, "read_pipe") == 0;
    if (arguments.count != 2 && arguments.count != 4) {
        return check_error(checker, location, "'%s' takes 2 or 4 arguments, not %zu", name,
                           arguments.count);
    }
    if (given->kind != TYPE_POINTER || !type_equal(given->element, packet) ||
        given->element->qualifiers.space == IR_CONSTANT_SPACE) {
        return check_error(checker, location, "'%s' needs a pointer to the pipe's '%s', not '%s'",
                           name, check_spell(checker, packet), check_spell(checker, given));
    }
    Sequence sequence = {checker, location, NULL};
    Expr *place = check_dereference(checker, location, sequence_keep(&sequence, *last));
    *last = check_constant(checker, location, type_basic(TYPE_UINT), type_size(packet));
    Expr *slot = sequence_keep(&sequence, call_library(parser, location, name, arguments));
    if (expr_failed(slot)) {
        return slot;
    }
    uint32_t alignment = MIN(type_alignment(packet), sizeof(uint32_t));
    sequence_copy(&sequence, place, slot, alignment, reads ? COPY_FROM_MEMORY : COPY_TO_MEMORY);
    Expr *has_failed = check_unary(checker, location, '!', slot);
    return sequence_then(&sequence, check_unary(checker, location, '-', has_failed));
}

Expr *parse_pipe_call(Parser *parser, Location location, const char *name)
{
    Checker *checker = parser->checker;
    ExprList arguments = parse_arguments(parser);
    for (size_t i = 0; i < arguments.count; i++) {
        arguments.items[i] = check_value(checker, arguments.items[i]);
        if (expr_failed(arguments.items[i])) {
            return arguments.items[i];
        }
    }
    const Type *pipe = arguments.count > 0 ? arguments.items[0]->type : NULL;
    if (!check_pipe(parser, location, name, pipe)) {
        return check_failure(checker, location);
    }
    bool moves_packet = strcmp(name, "read_pipe") == 0 || strcmp(name, "write_pipe") == 0;
    return (moves_packet ? move_packet : call_library)(parser, location, name, arguments);
}
