#include "compiler/front/routines.h"

#include "compiler/front/opencl_c/lower/lower.h"

struct Routines {
    Arena *arena;
    BuildOptions options;
    CompileTarget target;
    CompileRequest request;
    Text log;
    IrModule *module; // NULL until it is needed, unless one was given
    Sources *sources;
    Parser *parser; // NULL until it is needed
    Lowering *lowering;
};

Routines *routines_create(Arena *arena, IrType pointer_int)
{
    Routines *routines = ARENA_NEW(arena, Routines);
    *routines = (Routines){
        .arena = arena,
        .options = {.language_version = 120},
        .target = {.pointer_bits = ir_type_bits(pointer_int), .extensions = "", .features = ""},
        .request = {.source = {"library", "", 0},
                    .options = &routines->options,
                    .target = &routines->target},
        .log = {.arena = arena},
    };
    return routines;
}

Routines *routines_for_module(Arena *scratch, IrModule *module, const BuildOptions *options,
                              const CompileTarget *target)
{
    Routines *routines = routines_create(scratch, module->pointer_int);
    routines->module = module;
    routines->target = *target;
    routines->options = *options;
    routines->options.language_version = 300; // for the overloads of every address space
    routines->options.macros.count = 0;
    routines->options.single_precision_constant = false;
    routines->options.no_warnings = true;
    routines->options.warnings_are_errors = false;
    return routines;
}

static Parser *parser_of(Routines *routines)
{
    Arena *arena = routines->arena;
    if (routines->parser) {
        return routines->parser;
    }
    if (!routines->module) {
        routines->module = ir_module_create(arena, ir_integer_type(routines->target.pointer_bits));
    }
    routines->sources = sources_create(arena, &routines->options, &routines->log);
    routines->parser = parser_create(arena, routines->sources, &routines->request);
    routines->lowering = lowering_create(arena, routines->module, routines->parser,
                                         routines->sources, &routines->target);
    return routines->parser;
}

IrFunction *define_routine(Routines *routines, const char *head, const char *body)
{
    Symbol *symbol = parse_library_definition(parser_of(routines), head, body);
    if (!symbol || sources_error_count(routines->sources) > 0) {
        return NULL;
    }
    lowering_request(routines->lowering, symbol);
    return lowering_finish(routines->lowering) ? symbol->function->lowered : NULL;
}

IrInstr *call_routine(Routines *routines, IrBuilder *builder, const char *name,
                      IrInstr *const *arguments)
{
    Symbol *symbol = parse_library_function(parser_of(routines), name);
    if (!symbol) {
        arena_fail(routines->arena, "the built-in library has no function '%s'", name);
    }
    lowering_request(routines->lowering, symbol);
    if (!lowering_finish(routines->lowering)) {
        arena_fail(routines->arena, "the built-in function '%s' is faulty: %s", name,
                   text_string(&routines->log));
    }
    return ir_call(builder, symbol->function->lowered, arguments);
}
