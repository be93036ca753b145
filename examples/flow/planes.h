// Grey images of floats, and the filters that optical flow needs. Borders repeat their last pixel.
#pragma once

typedef struct Plane {
    int width;
    int height;
    float *values; // the caller frees them
} Plane;

Plane plane_create(int width, int height);
float plane_at(const Plane *plane, int x, int y);
float plane_sample(const Plane *plane, float x, float y); // bicubic

Plane plane_resized(const Plane *plane, int width, int height, float factor);
Plane plane_derivative(const Plane *plane, int step_x, int step_y);
void plane_blur(Plane *plane);
void plane_median(Plane *plane); // of three along each axis
