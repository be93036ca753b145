// The HTML report: one page, with no script and nothing fetched.
#pragma once

#include "tools/command/emulate/summary.h"

void write_report(FILE *page, const Summary *summary);
