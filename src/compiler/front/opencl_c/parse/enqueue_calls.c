// The functions that take a block. A block that is enqueued becomes a kernel of its own, whose
// first argument is what the block has captured. builtins/enqueue.cl does the rest.
#include <string.h>

#include "compiler/enqueue_format.h"
#include "compiler/front/opencl_c/parse/parser.h"

enum {
    ARGUMENTS_BEFORE_EVENTS = 3, // the queue, the flags and the range
    EVENT_ARGUMENTS = 3,
};

bool parser_is_enqueue_function(const Parser *parser, const char *name)
{
    static const char names[] =
        "enqueue_kernel get_kernel_work_group_size get_kernel_preferred_work_group_size_multiple "
        "get_kernel_sub_group_count_for_ndrange get_kernel_max_sub_group_size_for_ndrange";
    return strstr(name, "_kernel") && text_has_word(names, name, strlen(name)) &&
           !check_lacks_name(parser->checker, name);
}

static Symbol *function_of_block(const Expr *value)
{
    return type_is_record(value->type) ? value->type->record->block : NULL;
}

static bool check_kernel_block(Checker *checker, const Expr *block)
{
    const Type *type = function_of_block(block)->type;
    bool is_sound = type->element->kind == TYPE_VOID;
    for (size_t i = 1; i < type->parameters->count; i++) {
        const Type *parameter = type->parameters->items[i]->type;
        is_sound &=
            parameter->kind == TYPE_POINTER && parameter->element->qualifiers.space == IR_LOCAL;
    }
    if (!is_sound) {
        check_error(
            checker, block->location,
            "a block that runs as a kernel returns void, and takes only pointers to local memory");
    } else if (type_size(block->type) > CAPTURES_SIZE_LIMIT) {
        check_error(checker, block->location,
                    "a block that runs as a kernel captures at most 64 KiB");
        return false;
    }
    return is_sound;
}

// The answers are the same for every block.
static Expr *query_block(Parser *parser, Location location, const char *name, ExprList arguments)
{
    Checker *checker = parser->checker;
    bool takes_range = strstr(name, "ndrange") != NULL;
    if (arguments.count != 1U + takes_range || !function_of_block(arguments.items[takes_range])) {
        return check_error(checker, location, "'%s' takes %sa block", name,
                           takes_range ? "an ndrange_t and " : "");
    }
    if (!check_kernel_block(checker, arguments.items[--arguments.count]) ||
        (takes_range && !check_feature(checker, location, name, FEATURE_SUB_GROUPS))) {
        return check_failure(checker, location);
    }
    return parser_call_library(parser, location, text_format(parser->arena, "__%s", name),
                               arguments);
}

static Expr *number(const Sequence *sequence, uint64_t value)
{
    return check_constant(sequence->checker, sequence->location, type_basic(TYPE_UINT), value);
}

// Returns an array of them.
static Expr *keep_local_sizes(Sequence *sequence, Expr *const *sizes, size_t count)
{
    Checker *checker = sequence->checker;
    const Type *type =
        type_array(checker->arena, type_basic(TYPE_ULONG), (uint32_t)MAX(count, 1), false);
    Expr *array = check_temporary(checker, sequence->location, type);
    for (size_t i = 0; i < count; i++) {
        if (!type_is_integer(sizes[i]->type)) {
            return check_error(checker, sizes[i]->location,
                               "the size of a local argument must be an integer");
        }
        Expr *element = check_subscript(checker, sequence->location, array, number(sequence, i));
        sequence_add(sequence,
                     check_assignment(checker, sequence->location, '=', element, sizes[i]));
    }
    return array;
}

static Expr *enqueue_block(Parser *parser, Location location, ExprList given)
{
    Checker *checker = parser->checker;
    size_t at = ARGUMENTS_BEFORE_EVENTS;
    at += at < given.count && !function_of_block(given.items[at]) ? EVENT_ARGUMENTS : 0;
    if (at >= given.count || !function_of_block(given.items[at])) {
        return check_error(checker, location,
                           "'enqueue_kernel' takes a block as its fourth or seventh argument");
    }
    Expr *block = given.items[at];
    Symbol *function = function_of_block(block);
    size_t local_count = function->type->parameters->count - 1;
    if (!check_kernel_block(checker, block)) {
        return check_failure(checker, location);
    }
    if (given.count - at - 1 != local_count) {
        return check_error(checker, location,
                           "this block needs %zu size%s of local memory, not %zu", local_count,
                           local_count == 1 ? "" : "s", given.count - at - 1);
    }
    Sequence sequence = {checker, location, NULL};
    ExprList arguments = check_list(checker, given.items, at);
    while (arguments.count < ARGUMENTS_BEFORE_EVENTS + EVENT_ARGUMENTS) {
        ARRAY_PUSH(parser->arena, &arguments, number(&sequence, 0));
    }
    const Type *memory = type_in_space(parser->arena, type_basic(TYPE_VOID), IR_GLOBAL);
    Expr *captures = check_temporary(checker, location, check_pointer_to(checker, memory));
    sequence_add(&sequence,
                 check_assignment(checker, location, '=', captures, number(&sequence, 0)));
    Expr *added[] = {
        check_list_node(checker, EXPR_INTRINSIC, type_basic(TYPE_UINT), location,
                        (Call){.function = function, .op = IR_KERNEL_NUMBER}),
        check_address(checker, location, captures),
        number(&sequence, type_size(block->type)),
        keep_local_sizes(&sequence, given.items + at + 1, local_count),
        number(&sequence, local_count),
    };
    for (size_t i = 0; i < COUNT_OF(added); i++) {
        ARRAY_PUSH(parser->arena, &arguments, check_value(checker, added[i]));
    }
    Symbol *enqueue = parse_library_function(parser, "__enqueue_kernel");
    Expr *status =
        sequence_keep(&sequence, check_direct_call(checker, location, enqueue, arguments));
    sequence_copy(&sequence, block, captures, sizeof(uint32_t), COPY_TO_MEMORY);
    return sequence_then(&sequence, status);
}

Expr *parse_enqueue_call(Parser *parser, Location location, const char *name)
{
    ExprList arguments = parse_arguments(parser);
    for (size_t i = 0; i < arguments.count; i++) {
        arguments.items[i] = check_value(parser->checker, arguments.items[i]);
        if (expr_failed(arguments.items[i])) {
            return arguments.items[i];
        }
    }
    return strcmp(name, "enqueue_kernel") == 0 ? enqueue_block(parser, location, arguments)
                                               : query_block(parser, location, name, arguments);
}
