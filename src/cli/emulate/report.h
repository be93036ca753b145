// The HTML report: one page, with no script and nothing fetched.
#pragma once

#include "cli/emulate/summary.h"

void write_report(FILE *page, const Summary *summary);
