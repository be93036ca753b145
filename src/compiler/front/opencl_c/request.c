#include "compiler/front/opencl_c/request.h"

#include <string.h>

bool compile_target_has(const CompileTarget *target, const char *name)
{
    return text_has_word(target->extensions, name, strlen(name)) ||
           text_has_word(target->features, name, strlen(name));
}
