__attribute__((reqd_work_group_size(200000000, 1, 1))) kernel void k(global int *p)
{
    p[get_global_id(0)] = 1;
}
