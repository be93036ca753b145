// A program in OpenCL C 2.0, and a device with none of its features.
// target: small
// options: -cl-std=CL2.0
int counter;                            // error: (__opencl_c_program_scope_global_variables), which
void take(generic int *p);              // error: (__opencl_c_generic_address_space), which
kernel void feed(write_only pipe int p) {} // error: 'pipe' needs pipes (__opencl_c_pipes), which
void wait(clk_event_t event);           // error: device-side enqueue (__opencl_c_device_enqueue)

void use(global int *p, int *own)
{
    private int *same = own;
    own = p;                            // error: that needs the generic address space
    to_global(p);                       // error: (__opencl_c_generic_address_space), which
    read_pipe(0, own);                  // error: 'read_pipe' needs pipes
    queue_t queue;                      // error: 'queue_t' needs device-side enqueue
    work_group_reduce_add(1);           // error: needs work-group functions
    sub_group_reduce_add(1);            // error: needs sub-groups
    half h = 1;                         // error: cl_khr_fp16
    convert_half(1);                    // error: cl_khr_fp16
    as_half2(1);                        // error: cl_khr_fp16
    vload2(0, (global half *)p);        // error: cl_khr_fp16
    *p = HALF_DIG;                      // error: cl_khr_fp16
}
