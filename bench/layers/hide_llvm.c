// An audit library for glibc's dynamic linker (LD_AUDIT). AnyCL then finds no libLLVM, as on a
// phone, while Mesa and other drivers still find theirs.
#include <link.h>
#include <stdbool.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED unsigned la_version(unsigned version)
{
    return version;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved names.
EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    (void)flag;
    const struct link_map *asker = (const struct link_map *)*cookie;
    bool is_hidden = strstr(name, "libLLVM") && strstr(asker->l_name, "libanycl");
    return is_hidden ? NULL : (char *)name;
}
