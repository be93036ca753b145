// Runs the front end: preprocess, parse and check, lower. Only the module outlives the call.
#include "compiler/compile.h"

#include "compiler/front/opencl_c/lower/lower.h"

static bool is_root(const CompileRequest *request, const Symbol *symbol)
{
    if (symbol->function && symbol->function->is_kernel) {
        return true;
    }
    return !request->is_whole_program && symbol->is_external &&
           !(symbol->function && symbol->function->is_inline_only);
}

static bool has_language(const CompileRequest *request, Text *log)
{
    unsigned device = request->target->opencl_version;
    unsigned language = request->options->language_version;
    if (device == 0 || language <= MAX(device, 120)) {
        return true;
    }
    text_printf(log, "error: -cl-std=CL%u.%u is beyond this OpenCL %u.%u device\n", language / 100,
                language / 10 % 10, device / 100, device / 10 % 10);
    return false;
}

IrModule *compile_source(Arena *arena, const CompileRequest *request, Text *log)
{
    if (!has_language(request, log)) {
        return NULL;
    }
    Arena *scratch = arena_create_scratch(arena);
    Sources *sources = sources_create(scratch, request->options, log);
    Parser *parser = parser_create(scratch, sources, request);
    SymbolList definitions = parse_program(parser);
    IrModule *module = NULL;
    if (sources_error_count(sources) == 0) {
        module = ir_module_create(arena, ir_integer_type(request->target->pointer_bits));
        module->allows_non_uniform_groups = request->options->non_uniform_work_group_size ||
                                            (request->options->language_version >= 200 &&
                                             !request->options->uniform_work_group_size);
        Lowering *lowering = lowering_create(scratch, module, parser, sources, request->target);
        if (request->options->debug_info) {
            lowering_keep_debug_notes(lowering, &request->source);
        }
        for (size_t i = 0; i < definitions.count; i++) {
            if (is_root(request, definitions.items[i])) {
                lowering_request(lowering, definitions.items[i]);
            }
        }
        module = lowering_finish(lowering) ? module : NULL;
    }
    arena_destroy(scratch);
    return module;
}
