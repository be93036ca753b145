// Functions that are too large to inline at every call, so that the calls share one copy.

#define TWICE(x) x x
#define TIMES_16(x) TWICE(TWICE(TWICE(TWICE(x))))

uint stir(uint x, uint *state)
{
    uint s = *state;
    TIMES_16(TIMES_16(x = (x ^ s) * 5 + 1; s += x >> 7;))
    *state = s;
    return x;
}

// Items call it different numbers of times, from branches and loops, with either state.
uint churn(uint x, uint *first, uint *second)
{
    TIMES_16(x = stir(x, first); x += x & 2 ? stir(x, second) : 1;
             for (uint k = x % 3; k > 0; k--) { x ^= stir(k, x & 4 ? first : second); }
             x += stir(x, second); x ^= stir(x + 1, first); x -= stir(7, first);)
    return x;
}

// test shared_calls: global 9
//   out uint 0xd3b103 0xb54e33a6 0x91cfa47 0xa7e2d518 0x1cecf521 0x73ba4b82 0x38f8cc12 0x8c4c64db 0xe3fea664
kernel void shared_calls(global uint *out)
{
    uint i = get_global_id(0);
    uint first = i;
    uint second = 3;
    uint x = churn(i, &first, &second);
    out[i] = x + first + second;
}
