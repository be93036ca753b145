// The work-item functions.

uint get_work_dim(void)
{
    return __ir_dimensions();
}

size_t __by_dimension(uint dimension, size_t x, size_t y, size_t z, size_t otherwise)
{
    size_t result = __ir_select((bool)(dimension == 2), z, otherwise);
    result = __ir_select((bool)(dimension == 1), y, result);
    return __ir_select((bool)(dimension == 0), x, result);
}

#pragma each F in global_id local_id
size_t get_$F(uint dimension)
{
    return __by_dimension(dimension, __ir_$F(0), __ir_$F(1), __ir_$F(2), 0);
}

size_t get_local_size(uint dimension)
{
    return __by_dimension(dimension, __ir_local_size(0), __ir_local_size(1), __ir_local_size(2), 1);
}

// A launch may be one part of a non-uniform range. Each of these takes the part's own value, and
// applies what the part lacks, which starts at this word of IrRangeRest.
#define OWN_global_offset __ir_global_offset
#define OWN_group_id __ir_group_id
#define OWN_global_size __ir_global_size
#define OWN_num_groups __ir_group_count
#define OWN_enqueued_local_size __ir_local_size
#define REST_global_offset 0
#define REST_group_id 3
#define REST_global_size 6
#define REST_num_groups 9
#define REST_enqueued_local_size 12
#define APPLY_global_offset -
#define APPLY_group_id +

#pragma each F in global_offset group_id
size_t get_$F(uint dimension)
{
    return __by_dimension(dimension, OWN_$F(0) APPLY_$F __ir_range_rest(REST_$F),
                          OWN_$F(1) APPLY_$F __ir_range_rest(REST_$F + 1),
                          OWN_$F(2) APPLY_$F __ir_range_rest(REST_$F + 2), 0);
}

#pragma each F in global_size num_groups enqueued_local_size
size_t get_$F(uint dimension)
{
    return __by_dimension(dimension, OWN_$F(0) + __ir_range_rest(REST_$F),
                          OWN_$F(1) + __ir_range_rest(REST_$F + 1),
                          OWN_$F(2) + __ir_range_rest(REST_$F + 2), 1);
}

size_t get_local_linear_id(void)
{
    size_t row = __ir_local_id(2) * __ir_local_size(1) + __ir_local_id(1);
    return row * __ir_local_size(0) + __ir_local_id(0);
}

size_t get_global_linear_id(void)
{
    size_t x = __ir_global_id(0) - get_global_offset(0);
    size_t y = __ir_global_id(1) - get_global_offset(1);
    size_t z = __ir_global_id(2) - get_global_offset(2);
    return (z * get_global_size(1) + y) * get_global_size(0) + x;
}
