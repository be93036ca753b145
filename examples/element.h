// A square bilinear finite element in plane stress, whose side and Young's modulus are 1.
#pragma once

#define POISSON_RATIO 0.3

// Unknown 4 y + 2 x + axis is the motion of the corner (x, y) along that axis.
enum {
    ELEMENT_UNKNOWNS = 8,
};

// The force on one unknown when another moves by 1.
double element_stiffness(int first, int second);
