// One pass sorts by four bits. Each work-item owns a run of `run` keys, and `places` holds, digit
// by digit and item by item, first how many keys there are and then where they go.
#define DIGITS 16
#define MOST_SCAN_ITEMS 256

kernel void count_digits(global const uint *keys, global uint *places, int run, int shift)
{
    uint counts[DIGITS] = {0};
    for (int i = 0; i < run; i++) {
        counts[(keys[get_global_id(0) * run + i] >> shift) % DIGITS]++;
    }
    for (int digit = 0; digit < DIGITS; digit++) {
        places[digit * get_global_size(0) + get_global_id(0)] = counts[digit];
    }
}

// An exclusive prefix sum, by one group.
kernel void scan(global uint *places, int share)
{
    local uint totals[MOST_SCAN_ITEMS];
    int me = get_local_id(0);
    global uint *own = places + me * share;
    uint total = 0;
    for (int i = 0; i < share; i++) {
        total += own[i];
    }
    totals[me] = total;
    for (int gap = 1; gap < get_local_size(0); gap *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint before = me >= gap ? totals[me - gap] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        totals[me] += before;
    }
    uint place = totals[me] - total;
    for (int i = 0; i < share; i++) {
        uint count = own[i];
        own[i] = place;
        place += count;
    }
}

kernel void scatter(global const uint *keys, global uint *places, int run, int shift,
                    global uint *sorted)
{
    for (int i = 0; i < run; i++) {
        uint key = keys[get_global_id(0) * run + i];
        uint digit = (key >> shift) % DIGITS;
        sorted[places[digit * get_global_size(0) + get_global_id(0)]++] = key;
    }
}
