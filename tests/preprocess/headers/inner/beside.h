#include "../outer.h"
beside __LINE__
