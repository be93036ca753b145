// Reads the tests in a kernel file's comments; tests/README.md describes the format.
#pragma once

#include "support/array.h"

typedef enum ElementKind {
    ELEMENT_SIGNED,
    ELEMENT_UNSIGNED,
    ELEMENT_FLOAT,
} ElementKind;

typedef struct ElementType {
    const char *name;
    ElementKind kind;
    size_t size;
} ElementType;

typedef struct Element {
    uint64_t bits;
    bool is_any;
} Element;

typedef ARRAY(Element) Elements;

// What an `out` buffer holds before the launch.
#define FILLER_BITS 0xa5a5a5a5a5a5a5a5

typedef enum ArgumentKind {
    ARGUMENT_VALUE,
    ARGUMENT_BUFFER,
    ARGUMENT_LOCAL, // of `number` bytes
    ARGUMENT_SAME,  // the buffer of argument `number`
    ARGUMENT_NULL,
} ArgumentKind;

typedef struct Argument {
    ArgumentKind kind;
    const ElementType *type;
    Elements before;
    Elements after;
    double tolerance;
    size_t number;
} Argument;

typedef struct Test {
    const char *kernel;
    unsigned line;
    const char *requirement; // NULL if there is none
    unsigned dimensions;
    size_t global_size[3];
    size_t local_size[3]; // zeros if left open
    size_t offset[3];
    ARRAY(Argument) arguments;
} Test;

typedef struct TestFile {
    const char *options;
    const char *requirement;
    ARRAY(Test) tests;
} TestFile;

// A mistake fails the arena, and names its line.
TestFile parse_test_file(Arena *arena, const char *source);

double element_to_double(const ElementType *type, uint64_t bits);
