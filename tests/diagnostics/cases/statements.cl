// Statements, and recovery from syntax errors.
int jumps(int x, float f)
{
    break;                      // error: outside a loop or a switch
    case 1:;                    // error: outside a switch
    switch (x) {
    case 1:
    case 2 - 1:                 // error: already has this case
    case x:                     // error: must be an integer constant
        continue;               // error: outside a loop
    }
    switch (f) {                // error: a switch needs an integer
    }
    goto nowhere;               // error: no label 'nowhere'
    goto inside;                // error: into a statement expression (not Clang)
    ({ inside:; });
twice:;
twice:;                         // error: defined twice
    return;                     // error: must return a value
}

void syntax(int x)
{
    x = 1                       // error: expected ';' after '1'
    x = (x + ;                  // error: expected an expression before ';'
    x = x x;                    // error: expected ';' before 'x'
    for (x = ; x; x++) {        // error: expected an expression
        x--;
    }
    if (x) int y;               // error: needs braces
    int a[] = {1, +};           // error: expected an expression
    return 1;                   // error: cannot return a value
}

void after(void) { later = 1; } // error: undeclared identifier 'later'
