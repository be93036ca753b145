#include "compiler/front/routines.h"

#include "compiler/front/opencl_c/lower/lower.h"

struct Routines {
    Arena *arena;
    BuildOptions options;
    CompileTarget target;
    CompileRequest request;
    Text log;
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

static void start_front_end(Routines *routines)
{
    Arena *arena = routines->arena;
    Sources *sources = sources_create(arena, &routines->options, &routines->log);
    IrModule *module = ir_module_create(arena, ir_integer_type(routines->target.pointer_bits));
    routines->parser = parser_create(arena, sources, &routines->request);
    routines->lowering =
        lowering_create(arena, module, routines->parser, sources, &routines->target);
}

IrInstr *call_routine(Routines *routines, IrBuilder *builder, const char *name,
                      IrInstr *const *arguments)
{
    if (!routines->parser) {
        start_front_end(routines);
    }
    Symbol *symbol = parse_library_function(routines->parser, name);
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
