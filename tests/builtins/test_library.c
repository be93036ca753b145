// The library as a whole: it has every name of OpenCL C 1.2, each overload can be called, and what
// has no double in its signature needs none on a GPU. tests/accuracy checks the values.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "compiler/builtins/library.h"
#include "compiler/compile.h"
#include "compiler/ir/link.h"
#include "compiler/passes/pipeline.h"

// Each pattern stands for all the names made by choosing one word from each pair of braces.
static const char *const specified_names[] = {
    "get_{work_dim,global_size,global_id,local_size,local_id,num_groups,group_id,global_offset}",
    "{,a}{sin,cos,tan}{,h,pi}",
    "{atan2,atan2pi,cbrt,ceil,copysign,erf,erfc,expm1,fabs,fdim,floor,fma,fmax,fmin,fmod,fract}",
    "{frexp,hypot,ilogb,ldexp,lgamma,lgamma_r,log1p,logb,mad,maxmag,minmag,modf,nan,nextafter}",
    "{pow,pown,remainder,remquo,rint,rootn,round,sincos,tgamma,trunc}",
    "{,half_,native_}{exp,exp2,exp10,log,log2,log10,powr,rsqrt,sqrt}",
    "{half_,native_}{cos,divide,recip,sin,tan}",
    "{abs,abs_diff,add_sat,hadd,rhadd,clamp,clz,mad_hi,mad_sat,max,min,mul_hi,rotate,sub_sat}",
    "{upsample,popcount,mad24,mul24}",
    "{degrees,mix,radians,step,smoothstep,sign,cross,dot}",
    "{,fast_}{distance,length,normalize}",
    "is{equal,notequal,greater,greaterequal,less,lessequal,lessgreater}",
    "is{finite,inf,nan,normal,ordered,unordered}",
    "{signbit,any,all,bitselect,select,shuffle,shuffle2}",
    "v{load,store}{2,3,4,8,16}",
    "vload{,a}_half{,2,3,4,8,16}",
    "vstore{,a}_half{,2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}",
    "{barrier,mem_fence,read_mem_fence,write_mem_fence}",
    "{async_work_group_copy,async_work_group_strided_copy,wait_group_events,prefetch}",
    "{atomic,atom}_{add,sub,xchg,inc,dec,cmpxchg,min,max,and,or,xor}",
    "atomic_{load,store,exchange,flag_test_and_set,flag_clear}{,_explicit}",
    "atomic_fetch_{add,sub,and,or,xor,min,max}{,_explicit}",
    "atomic_compare_exchange_{strong,weak}{,_explicit}",
    "{read,write}_image{f,i,ui}",
    "get_image_{width,height,depth,channel_data_type,channel_order,dim,array_size}",
    "__convert_{char,uchar,short,ushort,int,uint,long,ulong,float,double}",
};

static void assert_all_found(Arena *arena, const char *pattern)
{
    const char *open = strchr(pattern, '{');
    if (!open) {
        if (library_find(arena, pattern).count == 0) {
            fail_msg("the library lacks %s", pattern);
        }
        return;
    }
    const char *close = strchr(open, '}');
    for (const char *word = open + 1; word <= close; word += strcspn(word, ",}") + 1) {
        assert_all_found(arena, text_format(arena, "%.*s%.*s%s", (int)(open - pattern), pattern,
                                            (int)strcspn(word, ",}"), word, close + 1));
    }
}

static void has_every_specified_name(void **state)
{
    for (size_t i = 0; i < COUNT_OF(specified_names); i++) {
        assert_all_found(*state, specified_names[i]);
    }
}

static void lacks_other_names(void **state)
{
    const char *const names[] = {"", "vload", "vload5", "vload$N", "sinf", "INFINITY", "atomic_"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_int_equal(library_find(*state, names[i]).count, 0);
    }
}

// The text before the last word, which is returned through `word`.
static char *split_last_word(Arena *arena, const char *text, size_t length, const char **word)
{
    length -= length > 0 && text[length - 1] == ' ';
    size_t split = length;
    while (split > 0 && text[split - 1] != ' ' && text[split - 1] != '*') {
        split--;
    }
    *word = arena_copy_text(arena, text + split, length - split);
    return arena_copy_text(arena, text, split);
}

static const char *memory_for(const char *pointer_type)
{
    return strstr(pointer_type, "global")     ? "global_memory"
           : strstr(pointer_type, "local")    ? "local_memory"
           : strstr(pointer_type, "constant") ? "constant_memory"
                                              : "&private_memory";
}

static void add_argument(const char *type, Text *parameters, Text *call)
{
    if (strchr(type, '*')) {
        text_printf(call, "(%s)%s", type, memory_for(type));
    } else if (strstr(type, "image") || strstr(type, "sampler")) {
        const char *name = strstr(type, "image") ? "image" : "sampler";
        text_printf(parameters, ", %s%s", type, name);
        text_append(call, name);
    } else if (strstr(type, "event_t")) {
        text_append(call, "0");
    } else {
        text_printf(call, "*(volatile global %s*)global_memory", type);
    }
}

// A kernel that calls the overload with arguments of exactly its types. Conversions are reached by
// their public names. NULL for a helper, which its users reach.
static const char *kernel_calling(Arena *arena, const char *head)
{
    const char *elementwise = "__elementwise ";
    head += strncmp(head, elementwise, strlen(elementwise)) == 0 ? strlen(elementwise) : 0;
    const char *name;
    const char *result = split_last_word(arena, head, strcspn(head, "("), &name);
    bool is_conversion = strncmp(name, "__convert_", strlen("__convert_")) == 0;
    bool is_clangs = strncmp(name, "__builtin_", strlen("__builtin_")) == 0;
    if (name[0] == '_' && !is_conversion && !is_clangs) {
        return NULL;
    }
    Text parameters = {.arena = arena};
    Text call = {.arena = arena};
    text_printf(&call, is_conversion ? "%s_rtp(" : "%s(", name + (is_conversion ? 2 : 0));
    const char *rest = strstr(head, "(void)") ? NULL : strchr(head, '(');
    while (rest) {
        const char *unused_name;
        add_argument(split_last_word(arena, rest + 1, strcspn(rest + 1, ",)"), &unused_name),
                     &parameters, &call);
        rest = is_conversion ? NULL : strchr(rest + 1, ',');
        text_append(&call, rest ? ", " : "");
    }
    bool has_value = !strstr(result, "void") && !strstr(result, "event_t");
    return text_format(arena,
                       "kernel void test(global long *global_memory, local long *local_memory,\n"
                       "                 constant long *constant_memory%s) {\n"
                       "    long16 private_memory;\n"
                       "    %s%s);\n"
                       "}\n",
                       text_string(&parameters),
                       has_value ? text_format(arena, "*(global %s*)global_memory = ", result) : "",
                       text_string(&call));
}

static bool uses_doubles(const IrFunction *function)
{
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->type == IR_F64) {
            return true;
        }
    }
    return false;
}

static void check_overload(Arena *arena, void *context)
{
    const LibraryEntry *entry = context;
    const char *source = entry->is_function ? kernel_calling(arena, entry->head) : NULL;
    if (!source) {
        return;
    }
    const CompileTarget target = {
        .pointer_bits = 64,
        .extensions =
            "cl_khr_fp64 cl_khr_int64_base_atomics cl_khr_int64_extended_atomics "
            "cl_khr_depth_images cl_khr_3d_image_writes cl_intel_subgroups cl_khr_fp16 "
            "cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative cl_khr_subgroup_ballot "
            "cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_rotate cl_khr_extended_bit_ops "
            "cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_arithmetic "
            "cl_intel_subgroups_char cl_intel_subgroups_short cl_intel_subgroups_long "
            "cl_arm_integer_dot_product_int8 cl_arm_integer_dot_product_accumulate_int8 "
            "cl_arm_integer_dot_product_accumulate_saturate_int8 cl_arm_core_id "
            "cl_qcom_dot_product8 cl_qcom_bitreverse cl_qcom_subgroup_shuffle "
            "cl_khr_subgroup_clustered_reduce cl_khr_integer_dot_product",
        .features = FEATURE_PIPES " " FEATURE_DEVICE_ENQUEUE " " FEATURE_GENERIC_SPACE
                                  " " FEATURE_READ_WRITE_IMAGES
                                  " __opencl_c_work_group_collective_functions " FEATURE_SEQ_CST,
        .has_images = true,
        .sub_group_size = 16,
    };
    Text log = {.arena = arena};
    BuildOptions options;
    bool is_new = strstr(entry->head, "__generic") || strstr(entry->head, "read_write") ||
                  strstr(entry->head, " work_group_") || strstr(entry->head, " atomic_") ||
                  strstr(entry->head, "memory_scope") || strstr(entry->head, "clk_event_t") ||
                  strstr(entry->head, "queue_t") || strstr(entry->head, "ndrange_t") ||
                  strstr(entry->head, "reserve_id_t");
    assert_true(
        build_options_parse(arena, is_new ? "-cl-std=CL3.0" : "", STAGE_BUILD, &options, &log));
    const CompileRequest request = {
        .source = {"test.cl", source, strlen(source)},
        .options = &options,
        .target = &target,
        .is_whole_program = true,
    };
    IrModule *module = compile_source(arena, &request, &log);
    if (!module || !ir_finish_module(module, &log) || log.length > 0) {
        fail_msg("%s%s%s", entry->head, source, text_string(&log));
        return;
    }
    bool is_wide = strstr(entry->head, "8 ") || strstr(entry->head, "16 ");
    if (!is_wide && !strstr(entry->head, "double")) {
        const Variant gpu = {.target.traits = 1U << IR_TRAIT_GPU_MATH};
        if (uses_doubles(prepare_kernel(arena, module->kernels.items[0], &gpu))) {
            fail_msg("%s needs doubles", entry->head);
        }
    }
}

static void every_overload_compiles(void **state)
{
    LibraryEntries entries = library_list(*state);
    assert_true(entries.count > 0);
    for (size_t i = 0; i < entries.count; i++) {
        Arena *arena = arena_create();
        if (arena_guard(arena, check_overload, &entries.items[i]) != ARENA_OK) {
            fail_msg("%s: %s", entries.items[i].head, arena_failure_reason(arena));
        }
        arena_destroy(arena);
    }
}

static int create_arena(void **state)
{
    *state = arena_create();
    return *state == NULL;
}

static int destroy_arena(void **state)
{
    arena_destroy(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(has_every_specified_name),
        cmocka_unit_test(lacks_other_names),
        cmocka_unit_test(every_overload_compiles),
    };
    return cmocka_run_group_tests(tests, create_arena, destroy_arena);
}
