// target: full
// options: -cl-std=CL2.0
typedef pipe int Stream;
void both(read_write pipe int p);       // error: a pipe is either read_only or write_only
void of_images(pipe image2d_t p);       // error: a pipe cannot carry a 'image2d_t'
void pointer(Stream *p);                // error: there are no pointers to images, pipes
struct Holder { Stream p; };            // error: a member cannot be a pipe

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
