// What contexts need of cl_khr_gl_sharing.
#pragma once

#include "runtime/context.h"

bool is_gl_property(cl_context_properties name);

// As context_create. If the properties name a GL context, the new one shares with it.
cl_int create_context_with_gl(const ContextRequest *request, Context **created);
