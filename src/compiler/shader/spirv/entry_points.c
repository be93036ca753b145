// The module around the shaders: its memory model, and each shader's function and execution modes.
#include "compiler/shader/spirv/printer.h"

static void add_float_mode(SpirvPrinter *printer, SpvCapability capability, SpvExecutionMode mode,
                           uint32_t width)
{
    if (width != 0) {
        spirv_require(printer->module, capability, "SPV_KHR_float_controls");
        spirv_emit(printer->module, SECTION_MODES, SpvOpExecutionMode,
                   OPERANDS(printer->function, mode, width));
    }
}

// Drivers may demand one mode for several widths, so those of unused types are set too.
static void print_modes(SpirvPrinter *printer)
{
    const uint32_t *size = printer->shader->group_size;
    spirv_emit(printer->module, SECTION_MODES, SpvOpExecutionMode,
               OPERANDS(printer->function, SpvExecutionModeLocalSize, size[0], size[1], size[2]));
    const FloatControls *controls = &printer->shader->target->float_controls;
    for (uint32_t width = 16; width <= 64; width *= 2) {
        add_float_mode(printer, SpvCapabilitySignedZeroInfNanPreserve,
                       SpvExecutionModeSignedZeroInfNanPreserve, controls->keeps_specials & width);
        add_float_mode(printer, SpvCapabilityDenormPreserve, SpvExecutionModeDenormPreserve,
                       controls->keeps_denormals & width);
        add_float_mode(printer, SpvCapabilityRoundingModeRTE, SpvExecutionModeRoundingModeRTE,
                       controls->rounds_to_even & width);
    }
}

static void print_shader(SpirvModule *module, const Shader *shader, const char *name)
{
    SpirvPrinter printer = {
        .module = module,
        .shader = shader,
        .function = spirv_new_id(module),
        .ids = ARENA_ARRAY(module->arena, uint32_t, shader->function->id_count),
    };
    uint32_t nothing = spirv_scalar_type(module, IR_VOID);
    uint32_t signature = spirv_declare_type(module, SpvOpTypeFunction, OPERANDS(nothing));
    spirv_emit(module, SECTION_CODE, SpvOpFunction,
               OPERANDS(nothing, printer.function, SpvFunctionControlMaskNone, signature));
    spirv_begin_block(&printer, spirv_new_id(module));
    spirv_declare_memory(&printer);
    spirv_cast_addresses(&printer);
    spirv_print_body(&printer);
    spirv_emit(module, SECTION_CODE, SpvOpReturn, NO_OPERANDS);
    spirv_emit(module, SECTION_CODE, SpvOpFunctionEnd, NO_OPERANDS);

    size_t start = spirv_emit(module, SECTION_ENTRY_POINTS, SpvOpEntryPoint,
                              OPERANDS(SpvExecutionModelGLCompute, printer.function));
    spirv_append_string(module, SECTION_ENTRY_POINTS, start, name);
    spirv_append(module, SECTION_ENTRY_POINTS, start,
                 (Operands){printer.inputs.items, printer.inputs.count});
    print_modes(&printer);
}

SpirvCode print_spirv_entry_points(Arena *arena, const Shader *shaders, const char *const *names,
                                   size_t count)
{
    SpirvModule module = {.arena = arena};
    spirv_require(&module, SpvCapabilityShader, NULL);
    SpvAddressingModel addressing = SpvAddressingModelLogical;
    for (size_t i = 0; i < count; i++) {
        if (shaders[i].target->capabilities & SHADER_BUFFER_ADDRESSES) {
            spirv_require(&module, SpvCapabilityPhysicalStorageBufferAddresses,
                          "SPV_KHR_physical_storage_buffer");
            addressing = SpvAddressingModelPhysicalStorageBuffer64;
        }
        print_shader(&module, &shaders[i], names[i]);
    }
    spirv_emit(&module, SECTION_MEMORY_MODEL, SpvOpMemoryModel,
               OPERANDS(addressing, SpvMemoryModelGLSL450));
    return spirv_finish(&module);
}

SpirvCode print_spirv(Arena *arena, const Shader *shader)
{
    return print_spirv_entry_points(arena, shader, (const char *const[]){"main"}, 1);
}
