#pragma once

#include "devices/gl/sharing.h"

extern const GlSharingOps gles2_sharing_ops;
