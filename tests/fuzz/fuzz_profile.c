// Reads the input as a profile, and asks it every query.
#include <string.h>

#include "emulator/profile/profile.h"
#include "emulator/profile/queries.h"
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ProfileError error = {0};
    Profile *profile = profile_parse((const char *)data, size, &error);
    require(profile || error.reason[0], "there is a profile or a reason");
    for (size_t i = 0; profile && i < profile_query_count; i++) {
        const ProfileQuery *query = &profile_queries[i];
        const ProfileAnswer *answer = profile_answer(profile, query->id);
        if (answer && query->type == QUERY_STRING) {
            require(strlen(answer->bytes) + 1 == answer->size, "a string fills its answer");
        }
    }
    profile_destroy(profile);
    return 0;
}
