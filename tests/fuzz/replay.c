// Stands in for libFuzzer in ordinary builds: gives the target each file that is named.
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "harness.h"

static void replay(const char *path)
{
    fprintf(stderr, "%s\n", path);
    FILE *file = fopen(path, "rb");
    struct stat status;
    require(file && fstat(fileno(file), &status) == 0, "the input can be opened");
    size_t size = (size_t)status.st_size;
    uint8_t *data = malloc(MAX(size, 1)); // exact, for AddressSanitizer
    require(data && fread(data, 1, size, file) == size, "the input can be read");
    fclose(file);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
}

int main(int argc, char **argv)
{
    require(argc > 1, "there are inputs");
    for (int i = 1; i < argc; i++) {
        replay(argv[i]);
    }
    return 0;
}
