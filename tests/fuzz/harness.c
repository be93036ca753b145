#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

void require(bool holds, const char *claim)
{
    if (!holds) {
        fprintf(stderr, "not true: %s\n", claim);
        abort();
    }
}
