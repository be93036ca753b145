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

// The last argument points to a packet, whose size and alignment are added.
static bool describe_packet(Parser *parser, Location location, const char *name, const Type *packet,
                            ExprList *arguments)
{
    Checker *checker = parser->checker;
    const Type *last = arguments->items[arguments->count - 1]->type;
    if (arguments->count != 2 && arguments->count != 4) {
        check_error(checker, location, "'%s' takes 2 or 4 arguments, not %zu", name,
                    arguments->count);
        return false;
    }
    if (last->kind != TYPE_POINTER || !type_equal(last->element, packet)) {
        check_error(checker, location, "'%s' needs a pointer to the pipe's '%s', not '%s'", name,
                    check_spell(checker, packet), check_spell(checker, last));
        return false;
    }
    const Type *number = type_basic(TYPE_UINT);
    uint32_t size = type_size(packet);
    uint32_t alignment = MIN(type_alignment(last->element), size & -size);
    ARRAY_PUSH(parser->arena, arguments, check_constant(checker, location, number, size));
    ARRAY_PUSH(parser->arena, arguments, check_constant(checker, location, number, alignment));
    return true;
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
    bool moves_packet = strcmp(name, "read_pipe") == 0 || strcmp(name, "write_pipe") == 0;
    if (!check_pipe(parser, location, name, pipe) ||
        (moves_packet && !describe_packet(parser, location, name, pipe->element, &arguments))) {
        return check_failure(checker, location);
    }
    Symbol *function = parse_library_function(parser, text_format(parser->arena, "__%s", name));
    const Type *memory = function->type->parameters->items[0]->type;
    arguments.items[0] = check_node(checker, EXPR_PART, memory, location, arguments.items[0], NULL);
    return check_call(checker, location, NULL, function, arguments);
}
