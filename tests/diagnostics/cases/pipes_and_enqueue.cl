// target: full
// options: -cl-std=CL2.0
typedef pipe int Stream;
void both(read_write pipe int p);       // error: a pipe is either read_only or write_only
void of_images(pipe image2d_t p);       // error: a pipe cannot carry a 'image2d_t'
void pointer(Stream *p);                // error: there are no pointers to images, pipes
struct Holder { Stream p; };            // error: a member cannot be a pipe
kernel void event(clk_event_t e) {}     // error: the host has no such object

void pipes(Stream in, write_only Stream out, int i, float f)
{
    Stream copy;                        // error: a pipe can only be a function's parameter
    read_pipe(in, &i);
    read_pipe(out, &i);                 // error: 'read_pipe' needs a read_only pipe
    reserve_write_pipe(in, 1);          // error: 'reserve_write_pipe' needs a write_only pipe
    write_pipe(out, &f);                // error: needs a pointer to the pipe's 'int'
    read_pipe(in, 0, &i);               // error: 'read_pipe' takes 2 or 4 arguments, not 3
    get_pipe_num_packets(i);            // error: 'get_pipe_num_packets' takes a pipe first
    pipes(out, out, i, f);              // error: cannot convert
}

void handles(queue_t q, clk_event_t e, reserve_id_t id)
{
    bool is_null = q == CLK_NULL_QUEUE || e == CLK_NULL_EVENT || !is_valid_reserve_id(id);
    q = 1;                              // error: cannot convert
    is_null = q == e;                   // error: '=='
    is_null = q < q;                    // error: '<'
    (ulong)e;                           // error: cannot
}

void blocks(queue_t q, ndrange_t range)
{
    enqueue_kernel(q, 0, range, 1);     // error: takes a block as its fourth or seventh argument
    enqueue_kernel(q, 0, range, ^{ return 1; });          // error: returns void
    enqueue_kernel(q, 0, range, ^(int i) {}, 4);          // error: only pointers to local memory
    enqueue_kernel(q, 0, range, ^(local void *p) {});     // error: needs 1 size of local memory
    enqueue_kernel(q, 0, range, ^(local void *p) {}, 1.f); // error: must be an integer
    get_kernel_work_group_size(q);      // error: 'get_kernel_work_group_size' takes a block
}
