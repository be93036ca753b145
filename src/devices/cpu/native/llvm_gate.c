// The thread is interrupted by a signal until it is caught in libLLVM's own code, where it holds no
// lock of the C library's, and it then stays in the handler. The signal is SIGURG, which programs
// seldom use and debuggers pass on in silence. The handler is installed only for that moment.
#include "devices/cpu/native/llvm_gate.h"

#include "devices/cpu/native/relocate.h"

#if CAN_RELOCATE

#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    MICROSECONDS_BETWEEN_SIGNALS = 200,
};

static struct {
    pthread_mutex_t lock;
    bool is_closed;
    bool is_occupied;
    // The signal's handler reads these. They do not change once the gate is closed.
    pthread_t thread;
    uintptr_t code_start;
    uintptr_t code_size;
    atomic_bool has_stopped;
} gate = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int find_code(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    uintptr_t function = *(const uintptr_t *)context;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        uintptr_t start = library->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && function - start < segment->p_memsz) {
            gate.code_start = start;
            gate.code_size = segment->p_memsz;
            return 1;
        }
    }
    return 0;
}

static void allow_signal(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGURG);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

bool llvm_gate_enter(void (*function)(void))
{
    pthread_mutex_lock(&gate.lock);
    bool is_open = !gate.is_closed;
    if (is_open) {
        gate.is_occupied = true;
        gate.thread = pthread_self();
        if (function && gate.code_size == 0) {
            dl_iterate_phdr(find_code, &(uintptr_t){(uintptr_t)function});
        }
        allow_signal();
    }
    pthread_mutex_unlock(&gate.lock);
    return is_open;
}

void llvm_gate_leave(void)
{
    pthread_mutex_lock(&gate.lock);
    gate.is_occupied = false;
    pthread_mutex_unlock(&gate.lock);
}

static uintptr_t interrupted_instruction(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return context->uc_mcontext.pc;
#else
    return context->uc_mcontext.arm_pc;
#endif
}

static void stop_if_in_llvm(int signal, siginfo_t *details, void *context)
{
    (void)signal;
    (void)details;
    if (pthread_equal(pthread_self(), gate.thread) &&
        interrupted_instruction(context) - gate.code_start < gate.code_size) {
        gate.has_stopped = true;
        for (;;) {
            pause();
        }
    }
}

// Needs the lock.
static void stop_thread(void)
{
    struct sigaction ours = {.sa_sigaction = stop_if_in_llvm, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction programs;
    sigaction(SIGURG, &ours, &programs);
    while (gate.is_occupied && !gate.has_stopped) {
        pthread_kill(gate.thread, SIGURG);
        pthread_mutex_unlock(&gate.lock);
        usleep(MICROSECONDS_BETWEEN_SIGNALS);
        pthread_mutex_lock(&gate.lock);
    }
    // Ignoring the signal discards one that is still pending, so that the program never sees it.
    sigaction(SIGURG, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sigaction(SIGURG, &programs, NULL);
}

bool llvm_gate_close(void)
{
    pthread_mutex_lock(&gate.lock);
    gate.is_closed = true;
    if (gate.is_occupied && !gate.has_stopped) {
        stop_thread();
    }
    pthread_mutex_unlock(&gate.lock);
    return gate.has_stopped;
}

#else // Only the command uses LLVM here, and it has one thread.

bool llvm_gate_enter(void (*function)(void))
{
    (void)function;
    return true;
}

void llvm_gate_leave(void)
{
}

bool llvm_gate_close(void)
{
    return false;
}

#endif
