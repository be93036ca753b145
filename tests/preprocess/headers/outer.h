#pragma once
#include "inner/beside.h"
outer
