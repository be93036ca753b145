// The names in an object of generated code, whichever back end made it.
#pragma once

#define ENTRY_SYMBOL "run_groups"     // a GroupFunction
#define LIBM_SYMBOL "anycl_call_libm" // ir_call_libm
