// An engine's process takes recipes from a socket, and answers each with an outcome.
#include "engine.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch.h"

enum {
    TIMEOUT_MILLISECONDS = 120 * 1000,
};

static _Noreturn void serve(const Engine *engine, int socket)
{
    setenv("ANYCL_CACHE", "off", 1);
    for (size_t i = 0; i < COUNT_OF(engine->settings) && engine->settings[i].variable; i++) {
        setenv(engine->settings[i].variable, engine->settings[i].value, 1);
    }
    Session session;
    bool has_device = session_open(&session);
    Recipe recipe;
    while (recv(socket, &recipe, sizeof recipe, MSG_WAITALL) == sizeof recipe) {
        Arena *arena = arena_create();
        RandomKernel kernel = generate_kernel(arena, &recipe);
        Outcome outcome = has_device ? session_run(&session, arena, &kernel, engine->build_options)
                                     : (Outcome){OUTCOME_NO_DEVICE, 0, "no device"};
        arena_destroy(arena);
        send(socket, &outcome, sizeof outcome, MSG_NOSIGNAL);
    }
    _exit(EXIT_SUCCESS);
}

static void start(Engine *engine)
{
    int sockets[2];
    fflush(NULL);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        perror("socketpair");
        exit(EXIT_FAILURE);
    }
    engine->process = fork();
    if (engine->process < 0) {
        perror("fork");
        exit(EXIT_FAILURE);
    }
    if (engine->process == 0) {
        close(sockets[0]);
        serve(engine, sockets[1]);
    }
    close(sockets[1]);
    engine->socket = sockets[0];
}

void engine_stop(Engine *engine)
{
    if (engine->process > 0) {
        kill(engine->process, SIGKILL);
        waitpid(engine->process, NULL, 0);
        close(engine->socket);
        engine->process = 0;
    }
}

Outcome engine_run(Engine *engine, const Recipe *recipe)
{
    if (engine->process == 0) {
        start(engine);
    }
    send(engine->socket, recipe, sizeof *recipe, MSG_NOSIGNAL);
    Outcome outcome;
    if (poll(&(struct pollfd){.fd = engine->socket, .events = POLLIN}, 1, TIMEOUT_MILLISECONDS) ==
        0) {
        outcome = (Outcome){OUTCOME_TIMEOUT, 0, "did not finish"};
    } else if (recv(engine->socket, &outcome, sizeof outcome, MSG_WAITALL) != sizeof outcome) {
        outcome = (Outcome){OUTCOME_CRASH, 0, "crashed"};
    } else {
        return outcome;
    }
    engine_stop(engine);
    return outcome;
}
