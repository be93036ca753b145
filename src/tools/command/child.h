// Runs a program, and collects what the driver records in it and in its own children.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// Returns its exit status, as a shell would give it.
int run_child(char **program);
bool child_has_run(void);

// An empty file, whose path the variable then holds. NULL, after saying why, if there can be none.
FILE *create_shared_file(const char *variable);
