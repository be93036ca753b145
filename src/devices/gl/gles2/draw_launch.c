// Everything that can fail or refuse comes before the first draw into a buffer. An output that some
// pass also samples is drawn into its spare texture, and takes the new texels after the last pass.
#include "devices/gl/gles2/draw_launch.h"

#include <string.h>

#include "devices/gl/gles2/prepared.h"
#include "devices/gl/gles2/proof.h"
#include "runtime/variant.h"
#include "support/heap.h"

enum {
    USUAL_ARGUMENT_COUNT = 32,
    WIDEST_ALIGNMENT = 4,
    TILE_SIDE = 32, // texels
};

typedef struct Drawing {
    Canvas *canvas;
    DeviceStorage *storages[FRAGMENT_BINDING_LIMIT]; // by binding
    uint32_t binding_count;
    const PreparedKernel *kernel;
    PreparedLaunch *launch;
    Work item_work;
    uint32_t spare_bindings; // a mask
} Drawing;

static cl_int refuse(const char *place, const char *reason, DeviceError *error)
{
    error->cpu_may_run_it = true;
    return device_fail(error, CL_OUT_OF_RESOURCES, "%s: %s", place, reason);
}

// False if there are too many.
static bool assign_bindings(Drawing *drawing, const Launch *launch, ArgumentPlace *places)
{
    drawing->binding_count = SERVICE_BINDING + 1;
    for (size_t i = 0; i < launch->kernel->kernel->arguments.count; i++) {
        const LaunchMemory *memory = &launch->memory[i];
        places[i] = (ArgumentPlace){.binding = NO_BINDING};
        if (!memory->storage) {
            continue;
        }
        uint16_t binding = SERVICE_BINDING + 1;
        while (binding < drawing->binding_count && drawing->storages[binding] != memory->storage) {
            binding++;
        }
        if (binding == FRAGMENT_BINDING_LIMIT) {
            return false;
        }
        drawing->binding_count += binding == drawing->binding_count;
        drawing->storages[binding] = memory->storage;
        places[i].binding = binding;
        if (memory->offset != 0) {
            places[i].base_alignment = 1U << __builtin_ctzll(memory->offset | WIDEST_ALIGNMENT);
        }
    }
    return true;
}

static cl_int find_kernel(Drawing *drawing, const Launch *launch, ArgumentPlace *places,
                          DeviceError *error)
{
    DeviceKernel *kernel = launch->kernel;
    Variant variant;
    variant_for_launch(&variant, launch, (const size_t[3]){0},
                       &(VariantPolicy){.traits = fragment_traits(&drawing->canvas->facts.target)});
    if (!variant.launch.narrow_ids) {
        return refuse(kernel->kernel->name, "the launch has ids of 2^31 or more", error);
    }
    if (!assign_bindings(drawing, launch, places)) {
        return refuse(kernel->kernel->name, "it has more buffers than shaders can bind", error);
    }
    FragmentRequest request = {kernel->module, kernel->kernel, &variant, places,
                               drawing->binding_count};
    Hash128 key = hash_extend(variant_cache_key(kernel, &variant), places,
                              kernel->kernel->arguments.count * sizeof *places);
    PreparedKernel *list = kernel->state;
    cl_int status = prepare_fragment_kernel(drawing->canvas, &list, &request, key, error);
    kernel->state = list;
    return status;
}

static void fill_words(const Drawing *drawing, const Launch *launch, uint32_t *words)
{
    const FragmentKernel *kernel = drawing->kernel->kernel;
    const IrKernel *source = kernel->kernel;
    if (source->argument_block_size > 0) {
        memcpy(words, launch->argument_block, source->argument_block_size);
    }
    for (size_t i = 0; i < source->arguments.count; i++) {
        if (launch->memory[i].storage) {
            words[source->arguments.items[i].offset / 4] = (uint32_t)launch->memory[i].offset;
        }
    }
    RangeWords range = {.dimensions = launch->dimensions};
    for (unsigned axis = 0; axis < 3; axis++) {
        range.global_offset[axis] = (uint32_t)launch->global_offset[axis];
        range.global_size[axis] = (uint32_t)launch->global_size[axis];
        range.local_size[axis] = (uint32_t)MAX(launch->local_size[axis], 1);
    }
    memcpy(words + kernel->range_word, &range, sizeof range);
    for (uint32_t binding = 0; binding < drawing->binding_count; binding++) {
        if (drawing->storages[binding]) {
            memcpy(words + binding_word(kernel, binding, 0), &drawing->storages[binding]->words,
                   sizeof(BindingWords));
        }
    }
}

// A pass has the float arguments of the launch that it was planned for.
static uint32_t word_of(const Drawing *drawing, const FragmentPass *pass, uint32_t index)
{
    const PreparedKernel *kernel = drawing->kernel;
    return index < kernel->kernel->word_count ? kernel->words[index] : pass->words[index];
}

static void use_shader(const Drawing *drawing, const FragmentPass *pass, PassShader *shader,
                       bool is_checking)
{
    bool has_changed = false;
    for (size_t i = 0; i < shader->uniform_count; i++) {
        FragmentUniform uniform = shader->uniforms[i];
        float value =
            fragment_uniform_value(uniform, word_of(drawing, pass, uniform.word), is_checking);
        has_changed |= ir_float_bits(IR_F32, value) != ir_float_bits(IR_F32, shader->values[i]);
        shader->values[i] = value;
    }
    canvas_use_brush(drawing->canvas, &shader->brush, has_changed ? shader->values : NULL,
                     divide_up(shader->uniform_count, 4));
    for (unsigned unit = 0; unit < shader->sampler_count; unit++) {
        const DeviceStorage *storage = drawing->storages[shader->samplers[unit].binding];
        canvas_bind_texture(drawing->canvas, unit,
                            shader->samplers[unit].is_float ? &storage->floats : &storage->bytes);
    }
}

static Span span_of_pass(const Drawing *drawing, const FragmentPass *pass)
{
    return texture_span(drawing->storages[pass->outputs[0]], pass->first_texel,
                        (size_t)pass->last_texel + 1);
}

typedef struct Tiling {
    Canvas *canvas;
    Brush *brush;
    const Surface *const *outputs;
    unsigned output_count;
    Rectangle whole;
} Tiling;

static void draw_tiles(void *context, const Box *box)
{
    const Tiling *tiling = context;
    Rectangle whole = tiling->whole;
    GLint x = (GLint)box->first[0] * TILE_SIDE;
    GLint y = (GLint)box->first[1] * TILE_SIDE;
    Rectangle part = {whole.x + x, whole.y + y,
                      MIN((GLsizei)box->size[0] * TILE_SIDE, whole.width - x),
                      MIN((GLsizei)box->size[1] * TILE_SIDE, whole.height - y)};
    canvas_draw(tiling->canvas, tiling->brush, tiling->outputs, tiling->output_count,
                (Span){1, {part}});
}

// A texel is taken to run one work-item, lengthened as the shader is.
static cl_int draw_in_slices(const Drawing *drawing, const FragmentPass *pass, PassShader *shader,
                             const Surface *const *outputs, unsigned output_count,
                             DeviceError *error)
{
    Tiling tiling = {drawing->canvas, &shader->brush, outputs, output_count, {0}};
    double lengthening = (shader->step_count + 1.0) / drawing->kernel->work.size;
    Span span = span_of_pass(drawing, pass);
    cl_int status = CL_SUCCESS;
    for (unsigned i = 0; i < span.count && status == CL_SUCCESS; i++) {
        tiling.whole = span.parts[i];
        uint64_t width = (uint64_t)tiling.whole.width;
        uint64_t height = (uint64_t)tiling.whole.height;
        Grid grid = {.size = {divide_up(width, TILE_SIDE), divide_up(height, TILE_SIDE), 1},
                     .largest_box = {width, height, 1},
                     .most_cells = UINT64_MAX,
                     .invocations = MIN(width, TILE_SIDE) * MIN(height, TILE_SIDE),
                     .work = drawing->item_work};
        grid.work.steps *= lengthening * (double)grid.invocations;
        status =
            slicer_run(&drawing->canvas->slicer, &shader->paces, &grid, draw_tiles, &tiling, error);
    }
    return status;
}

static cl_int make_textures(Drawing *drawing, DeviceError *error)
{
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; i < drawing->launch->plan.passes.count; i++) {
        const PassShader *shader = drawing->launch->shaders[i];
        for (size_t k = 0; status == CL_SUCCESS && k < shader->sampler_count; k++) {
            FragmentSampler sampler = shader->samplers[k];
            DeviceStorage *storage = drawing->storages[sampler.binding];
            if (sampler.is_float) {
                status = texture_need_floats(drawing->canvas, storage, error);
            } else if (drawing->kernel->kernel->written_bindings >> sampler.binding & 1) {
                status = texture_need_spare(drawing->canvas, storage, error);
                drawing->spare_bindings |= 1U << sampler.binding;
            }
        }
    }
    return status;
}

// Covers all that decides how long the pass's loops run.
static Hash128 loop_inputs(const Drawing *drawing, const FragmentPass *pass,
                           const PassShader *shader)
{
    const uint32_t ends[] = {pass->first_texel, pass->last_texel};
    Hash128 hash = hash_bytes_128(ends, sizeof ends);
    for (size_t i = 0; i < shader->uniform_count; i++) {
        if (shader->uniforms[i].decides_loops) {
            uint32_t word = word_of(drawing, pass, shader->uniforms[i].word);
            hash = hash_extend(hash, &word, sizeof word);
        }
    }
    for (size_t i = 0; i < shader->sampler_count; i++) {
        const uint64_t *version = &drawing->storages[shader->samplers[i].binding]->version;
        if (shader->samplers[i].decides_loops) {
            hash = hash_extend(hash, version, sizeof *version);
        }
    }
    return hash;
}

// Runs the very shader that will do the work, into a spare texture, to learn whether it finishes.
static cl_int run_check(const Drawing *drawing, const FragmentPass *pass, PassShader *shader,
                        DeviceError *error)
{
    Canvas *canvas = drawing->canvas;
    DeviceStorage *output = drawing->storages[pass->outputs[0]];
    cl_int status = texture_need_spare(canvas, output, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    size_t count = (size_t)pass->last_texel - pass->first_texel + 1;
    uint32_t *texels = heap_alloc(count * sizeof *texels);
    if (!texels) {
        return fail_on_host(error);
    }
    use_shader(drawing, pass, shader, true);
    status = draw_in_slices(drawing, pass, shader, &(const Surface *){&output->spare}, 1, error);
    surface_read(canvas, texels, &output->spare,
                 span_of(&output->spare, pass->first_texel, pass->first_texel + count));
    uint32_t is_cut = 0;
    for (size_t i = 0; i < count; i++) {
        is_cut |= texels[i];
    }
    heap_free(texels);
    if (status == CL_SUCCESS) {
        status = gl_check_results(canvas->driver, "checking a kernel's loops", error);
    }
    if (status == CL_SUCCESS && is_cut) {
        char place[120];
        fragment_describe_location(drawing->kernel->kernel, shader->longest_loop, place,
                                   sizeof place);
        return refuse(place, "loops go round more often than the GL driver allows", error);
    }
    return status;
}

static cl_int check_loops(const Drawing *drawing, const FragmentPass *pass, PassShader *shader,
                          DeviceError *error)
{
    Hash128 inputs = loop_inputs(drawing, pass, shader);
    for (unsigned i = 0; i < MIN(shader->check_count, REMEMBERED_CHECKS); i++) {
        if (memcmp(&shader->passed_checks[i], &inputs, sizeof inputs) == 0) {
            return CL_SUCCESS;
        }
    }
    cl_int status = run_check(drawing, pass, shader, error);
    if (status == CL_SUCCESS) {
        shader->passed_checks[shader->check_count++ % REMEMBERED_CHECKS] = inputs;
    }
    return status;
}

// The refusal is kept, so that the driver is not asked again.
static cl_int prove_shader(const Drawing *drawing, const FragmentPass *pass, PassShader *shader,
                           DeviceError *error)
{
    Rectangle texel = span_of_pass(drawing, pass).parts[0];
    texel.width = texel.height = 1;
    use_shader(drawing, pass, shader, true);
    cl_int status = prove_brush(drawing->canvas, &shader->brush, pass->output_count, texel, error);
    if (status == CL_OUT_OF_RESOURCES && !drawing->canvas->driver->base.is_lost) {
        error->cpu_may_run_it = true;
        drawing->launch->refusal = *error;
    }
    return status;
}

static cl_int draw_pass(const Drawing *drawing, const FragmentPass *pass, PassShader *shader,
                        DeviceError *error)
{
    const Surface *outputs[FRAGMENT_OUTPUT_LIMIT];
    for (uint32_t k = 0; k < pass->output_count; k++) {
        DeviceStorage *storage = drawing->storages[pass->outputs[k]];
        bool is_sampled = drawing->spare_bindings >> pass->outputs[k] & 1;
        outputs[k] = is_sampled ? &storage->spare : &storage->bytes;
    }
    // A tile is stored to all outputs at once, so the first speaks for the rest.
    Canvas *canvas = drawing->canvas;
    bool needs_proof = canvas->facts.target.proves_completion;
    Span span = span_of_pass(drawing, pass);
    cl_int status = needs_proof ? expect_draws(canvas, outputs[0], span, error) : CL_SUCCESS;
    if (status == CL_SUCCESS) {
        use_shader(drawing, pass, shader, false);
        status = draw_in_slices(drawing, pass, shader, outputs, pass->output_count, error);
    }
    return status == CL_SUCCESS && needs_proof ? record_draws(canvas, outputs[0], span, error)
                                               : status;
}

static unsigned count_passes_into(const LaunchPlan *plan, uint32_t binding)
{
    unsigned count = 0;
    for (size_t i = 0; i < plan->passes.count; i++) {
        for (uint32_t k = 0; k < plan->passes.items[i].output_count; k++) {
            count += plan->passes.items[i].outputs[k] == binding;
        }
    }
    return count;
}

// Copies the new texels back, or the old ones across if they are fewer.
static void take_from_spare(const Drawing *drawing, const FragmentPass *pass, uint32_t binding)
{
    Canvas *canvas = drawing->canvas;
    DeviceStorage *storage = drawing->storages[binding];
    size_t total = divide_up(storage->words.size, 4);
    size_t end = (size_t)pass->last_texel + 1;
    if (2 * (end - pass->first_texel) <= total ||
        count_passes_into(&drawing->launch->plan, binding) > 1) {
        surface_copy(canvas, &storage->bytes, &storage->spare, span_of_pass(drawing, pass));
        return;
    }
    Surface old = storage->bytes;
    surface_copy(canvas, &storage->spare, &old, texture_span(storage, 0, pass->first_texel));
    surface_copy(canvas, &storage->spare, &old, texture_span(storage, end, total));
    storage->bytes = storage->spare;
    storage->spare = old;
}

static cl_int draw_passes(Drawing *drawing, DeviceError *error)
{
    const FragmentPass *passes = drawing->launch->plan.passes.items;
    size_t count = drawing->launch->plan.passes.count;
    PassShader **shaders = drawing->launch->shaders;
    cl_int status = make_textures(drawing, error);
    for (size_t i = 0; status == CL_SUCCESS && i < count; i++) {
        if (!shaders[i]->brush.is_proven) {
            status = prove_shader(drawing, &passes[i], shaders[i], error);
        }
        if (status == CL_SUCCESS && shaders[i]->checks_loops) {
            status = check_loops(drawing, &passes[i], shaders[i], error);
        }
    }
    for (size_t i = 0; status == CL_SUCCESS && i < count; i++) {
        status = draw_pass(drawing, &passes[i], shaders[i], error);
    }
    if (status != CL_SUCCESS) {
        return status;
    }
    for (size_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < passes[i].output_count; k++) {
            uint32_t binding = passes[i].outputs[k];
            if (drawing->spare_bindings >> binding & 1) {
                take_from_spare(drawing, &passes[i], binding);
            }
            texture_mark_changed(drawing->canvas, drawing->storages[binding]);
        }
    }
    return gl_check(drawing->canvas->driver, "running a kernel", error);
}

cl_int draw_launch(Canvas *canvas, const Launch *launch, DeviceError *error)
{
    size_t count = launch->kernel->kernel->arguments.count;
    ArgumentPlace usual[USUAL_ARGUMENT_COUNT];
    ArgumentPlace *many = count > COUNT_OF(usual) ? heap_alloc(count * sizeof *many) : NULL;
    if (count > COUNT_OF(usual) && !many) {
        return fail_on_host(error);
    }
    Drawing drawing = {.canvas = canvas};
    cl_int status = find_kernel(&drawing, launch, many ? many : usual, error);
    heap_free(many);
    if (status != CL_SUCCESS) {
        return status;
    }
    PreparedKernel *kernel = launch->kernel->state;
    drawing.kernel = kernel;
    drawing.storages[SERVICE_BINDING] = kernel->constants;
    fill_words(&drawing, launch, kernel->words);
    drawing.item_work = estimate_work(
        &kernel->work, &(WorkInputs){(const uint8_t *)kernel->words, launch->global_offset,
                                     launch->global_size, launch->local_size});
    status = prepare_fragment_launch(canvas, kernel, error);
    drawing.launch = kernel->launches;
    return status == CL_SUCCESS ? draw_passes(&drawing, error) : status;
}
