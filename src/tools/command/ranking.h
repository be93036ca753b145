// Sorts JSON records for a table.
#pragma once

#include "emulator/device/finding.h"

// A new array of an object's or an array's values, with the highest score first. Ties keep their
// order.
json_t *rank_values(json_t *values, double (*score)(const json_t *value));
