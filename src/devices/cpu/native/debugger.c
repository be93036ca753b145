// A debugger keeps a breakpoint in one function, and there reads a list of symbol files. It looks
// for both by name in each library, so LLVM's and ours need not be the same.
#include "devices/cpu/native/debugger.h"

#include <pthread.h>
#include <string.h>

#include "devices/cpu/native/relocate.h"
#include "support/heap.h"

struct DebuggerEntry {
    DebuggerEntry *next;
    DebuggerEntry *previous;
    char *symbol_file;
    uint64_t size;
};

enum {
    ACTION_NONE,
    ACTION_ANNOUNCE,
    ACTION_WITHDRAW,
};

typedef struct Descriptor {
    uint32_t version;
    uint32_t action;
    DebuggerEntry *subject;
    DebuggerEntry *first;
} Descriptor;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Descriptor descriptor = {.version = 1};

__attribute__((noinline)) static void stop_for_debugger(void)
{
    __asm__ volatile("" : : "r"(&descriptor) : "memory");
}

// They are exported, so that stripping keeps them. The driver uses only its own names for them, so
// it never shares a list with another compiler, whose lock it could not take.
#if CAN_RELOCATE
#define EXPORTED_AS(name) __attribute__((weak, visibility("default"), alias(name)))
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
extern Descriptor __jit_debug_descriptor EXPORTED_AS("descriptor");
void __jit_debug_register_code(void) EXPORTED_AS("stop_for_debugger");
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
#endif

static void lock_list(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_list(void)
{
    pthread_mutex_unlock(&lock);
}

// Code is unloaded under other locks, so a fork must take this one after those: the first to be
// registered is the last to be called.
__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(lock_list, unlock_list, unlock_list);
}

static void tell(uint32_t action, DebuggerEntry *entry)
{
    descriptor.action = action;
    descriptor.subject = entry;
    stop_for_debugger();
    descriptor.action = ACTION_NONE;
    descriptor.subject = NULL;
}

static void move_addresses(DebuggerEntry *entry, const Text *places, uintptr_t entry_point)
{
    uint32_t place = 0;
    uint64_t address = 0;
    for (size_t i = 0; i + sizeof place <= places->length; i += sizeof place) {
        memcpy(&place, places->data + i, sizeof place);
        if ((uint64_t)place + sizeof address <= entry->size) {
            memcpy(&address, entry->symbol_file + place, sizeof address);
            address += entry_point;
            memcpy(entry->symbol_file + place, &address, sizeof address);
        }
    }
}

DebuggerEntry *debugger_announce(const CodeDescription *description, uintptr_t entry_point)
{
    size_t size = description->symbol_file.length;
    DebuggerEntry *entry = size > 0 ? heap_alloc(sizeof *entry + size) : NULL;
    if (!entry) {
        return NULL;
    }
    entry->symbol_file = memcpy(entry + 1, description->symbol_file.data, size);
    entry->size = size;
    move_addresses(entry, &description->addresses, entry_point);

    lock_list();
    entry->next = descriptor.first;
    if (entry->next) {
        entry->next->previous = entry;
    }
    descriptor.first = entry;
    tell(ACTION_ANNOUNCE, entry);
    unlock_list();
    return entry;
}

void debugger_withdraw(DebuggerEntry *entry)
{
    if (!entry) {
        return;
    }
    lock_list();
    *(entry->previous ? &entry->previous->next : &descriptor.first) = entry->next;
    if (entry->next) {
        entry->next->previous = entry->previous;
    }
    tell(ACTION_WITHDRAW, entry);
    unlock_list();
    heap_free(entry);
}
