// Tries those of the claimed extensions that one small kernel can show to work.
#include "tools/probe/experiments.h"

enum {
    SOURCE_SIZE = 1024,
};

// Words 0 to 2 start as 3, 4 and 0, and the body must leave 7 in word 0.
typedef struct Trial {
    const char *extension;
    const char *body;
} Trial;

#define LOCAL(type, work) "local " type " x; x = p[0]; " work "; p[0] = x;"

static const Trial trials[] = {
    {"cl_khr_byte_addressable_store", "*(global char *)p = p[1] + 3;"},
    {"cl_khr_fp16", "p[0] = (half)p[0] + (half)p[1];"},
    {"cl_khr_fp64", "p[0] = (p[0] + 0x1p40) + p[1] - (p[2] + 0x1p40);"},
    {"cl_khr_global_int32_base_atomics", "atom_add(p, p[1]);"},
    {"cl_khr_global_int32_extended_atomics", "atom_or(p, p[1]);"},
    {"cl_khr_local_int32_base_atomics", LOCAL("int", "atom_add(&x, p[1])")},
    {"cl_khr_local_int32_extended_atomics", LOCAL("int", "atom_or(&x, p[1])")},
    {"cl_khr_int64_base_atomics", "atom_add((global long *)p, 4L);"},
    {"cl_khr_int64_extended_atomics", "atom_or((global long *)p, 4L);"},
    {"cles_khr_int64", "p[0] += ((long)p[1] << 40) >> (40 + p[2]);"},
    {"cl_intel_subgroups", "p[0] += intel_sub_group_shuffle(p[1], 0u);"},
};

static bool passes(Lab *lab, const Trial *trial)
{
    char source[SOURCE_SIZE];
    snprintf(source, sizeof source,
             "#pragma OPENCL EXTENSION %s : enable\nkernel void trial(global int *p) { %s }\n",
             trial->extension, trial->body);
    cl_kernel kernel = lab_kernel(lab_build(lab, source, "%s", ""), "trial");
    cl_int words[] = {3, 4, 0};
    cl_mem buffer = lab_buffer(lab, sizeof words, words);
    return set_buffer(kernel, 0, buffer) && lab_run(lab, kernel, (Range){1, 1}) &&
           lab_read(lab, buffer, sizeof words, words) && words[0] == 7;
}

void try_extensions(Lab *lab)
{
    for (const Trial *trial = trials; trial < trials + COUNT_OF(trials); trial++) {
        if (lab_has_extension(lab, trial->extension) && lab_has_time(lab, 0)) {
            bool works = lab_step(lab, "%s", trial->extension) && passes(lab, trial);
            lab_measure(lab, "extensions", json_pack("{sb}", trial->extension, works), OBSERVED,
                        "%s", "");
        }
    }
}
