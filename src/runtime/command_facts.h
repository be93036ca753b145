// What a command does, for those who only look on: the trace, and the emulator.
#pragma once

#include "runtime/transfer.h"

struct CommandFacts {
    const Launch *launch; // NULL unless it runs a kernel
    bool fell_back;       // the launch ran on the CPU instead of the queue's device

    const char *transfer_name; // read, write, copy, fill, map, unmap or migrate; else NULL

    // The box that it copies, fills, maps or unmaps; the extent is 0 if there is none. A fill has
    // no source.
    Transfer box;
    cl_map_flags map_flags; // of a map or an unmap
    Area *destination;      // of a read: the command's own, which a watcher may change
};

// Until the command's work is discarded.
static inline CommandFacts command_facts(Event *command)
{
    CommandFacts facts = {0};
    if (command->ops->describe) {
        command->ops->describe(command, &facts);
    }
    return facts;
}

static inline size_t box_volume(const Transfer *box)
{
    return box->extent[0] * box->extent[1] * box->extent[2];
}
