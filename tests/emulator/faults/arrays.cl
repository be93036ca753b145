// An index must stay inside its own array, even where the object around that goes on.

typedef struct {
    int before;
    int values[2];
    int after[2];
} Record;

// test member: global 3
//   out int ?*3
kernel void member(global int *y)
{
    Record record = {0};
    int i = get_global_id(0);
    y[i] = record.values[i];      // fault: out-of-bounds
    y[i] += record.values[i - 1]; // fault: out-of-bounds
    y[i] += record.values[2];     // fault: out-of-bounds
    y[i] += record.values[i / 2];
}

// test member_in_a_buffer: global 3
//   inout int 0*5 -> ?*5
kernel void member_in_a_buffer(global Record *record)
{
    record->values[get_global_id(0)] = 1; // fault: out-of-bounds
}

// test row: global 4, local 4
kernel void row(void)
{
    local int tile[2][3];
    tile[0][get_local_id(0)] = 1; // fault: out-of-bounds
}

// test address_of_the_end: global 1
//   value int 2
//   out int 3
kernel void address_of_the_end(int count, global int *y)
{
    Record record = {0, {1, 2}};
    *y = 0;
    for (int *value = record.values; value != &record.values[count]; value++) {
        *y += *value;
    }
}

typedef struct {
    int count;
    int values[1];
} List;

// test open_ended: global 3
//   inout int 3 0 0 0 -> 3 1 1 1
kernel void open_ended(global List *list)
{
    list->values[get_global_id(0)] = 1;
}
