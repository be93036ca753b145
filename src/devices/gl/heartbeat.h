// Keeps a GPU's clocks up between a program's bursts of work. NVIDIA's driver holds them for a CUDA
// or OpenCL context, but for a GL context only in its first four seconds and under long, heavy
// load; an H100 otherwise falls to a quarter of its speed. The heartbeat rests when the program
// does.
#pragma once

typedef struct Heartbeat Heartbeat;

// NULL if no thread can be started. The other functions accept that.
Heartbeat *heartbeat_start(void);
void heartbeat_note_work(Heartbeat *heartbeat);
void heartbeat_stop(Heartbeat *heartbeat);
