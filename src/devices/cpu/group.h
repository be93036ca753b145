// How either engine is asked to run work-groups. The interpreter follows native code's convention.
#pragma once

#include "compiler/emit/llvm/group_function.h"
