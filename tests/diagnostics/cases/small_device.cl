// A device with 32-bit pointers, and neither doubles nor images.
// target: small
_Static_assert(sizeof(size_t) == 4 && sizeof(int *) == 4 && sizeof(1.0) == 4, "");

float4 single(float4 v) { return v * 0.5 + sqrt(2) + fmax(v.x, 0.0); }
double twice(void);             // error: 'double' needs cl_khr_fp64
void wide(double2 *p);          // error: 'double2' needs cl_khr_fp64
float narrow(void) { return convert_double(1); } // error: needs cl_khr_fp64
void picture(image2d_t image);  // error: needs image support
float unused(void)
{
    double2 idle;               // warning: cannot be used without cl_khr_fp64 (not Clang)
    double used;                // warning: cannot be used without cl_khr_fp64 (not Clang)
    double set = 1;             // error: 'double' needs cl_khr_fp64
    double *pointer;            // error: 'double' needs cl_khr_fp64
    return used;                // error: needs cl_khr_fp64 (not Clang)
}
