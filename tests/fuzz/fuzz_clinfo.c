// Imports the input as clinfo's output. The result is a valid profile or a reason.
#include <string.h>

#include "emulator/profile/import.h"
#include "harness.h"
#include "support/heap.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (unsigned device = 0; device < 2; device++) {
        ProfileError error = {0};
        char *json =
            profile_import(&(ImportRequest){(const char *)data, size, "fuzzed", device}, &error);
        Profile *profile = json ? profile_parse(json, strlen(json), &error) : NULL;
        require(json ? profile != NULL : error.reason[0] != '\0', "there is a profile or a reason");
        profile_destroy(profile);
        heap_free(json);
    }
    return 0;
}
