// Keeps a GPU's clocks up between a program's bursts of work. NVIDIA's driver lowers them when a GL
// context has been idle for a second or two, and raises them again only under long, heavy load; for
// a CUDA or OpenCL context it holds them. The heartbeat stops soon after the program's work does.
#pragma once

typedef struct Heartbeat Heartbeat;

// NULL if no thread can be started. The other functions accept that.
Heartbeat *heartbeat_start(void);
void heartbeat_note_work(Heartbeat *heartbeat);
void heartbeat_stop(Heartbeat *heartbeat);
