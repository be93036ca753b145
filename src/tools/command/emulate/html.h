// Pieces of an HTML page. The user's text stays text.
#pragma once

#include "emulator/device/finding.h"

void write_escaped(FILE *page, const char *text, size_t length);
// `before` is markup.
void write_field(FILE *page, const char *before, const json_t *object, const char *key);
// Three digits and an SI prefix.
void write_amount(FILE *page, double amount, const char *unit);
