// One step of the network: each work-item orders a pair of keys that are `gap` apart, upward or
// downward as their run of `run` keys requires.
kernel void order_pairs(global uint *keys, int run, int gap)
{
    int pair = get_global_id(0);
    int first = 2 * pair - pair % gap;
    uint a = keys[first], b = keys[first + gap];
    bool is_upward = (first & run) == 0;
    keys[first] = is_upward ? min(a, b) : max(a, b);
    keys[first + gap] = is_upward ? max(a, b) : min(a, b);
}
