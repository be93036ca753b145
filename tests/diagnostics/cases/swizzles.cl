// The components of vectors, and their literals.
void components(float4 f, float3 t, float16 w)
{
    f.xy = f.ba + t.hi + t.lo + w.sAf + w.lo.odd.even;
    f[1] = f.wzyx[(int)t.x];
    t.w = 1;                    // error: 'float3' has no component 'w'
    f.s4 = 1;                   // error: has no component 's4'
    f.xg = 1;                   // error: has no component 'xg'
    f.xx = 1;                   // error: repeats a component
    f = w.s01234.lo;            // error: no vector of 5 components
    float *p = &f.x;            // error: the address of a vector's component
    (f + f).x = 1;              // error: cannot assign to a temporary
}

void literals(float4 f, int2 pair)
{
    f = (float4)(1) + (float4)(f.xy, 1, 2.0) + (float4)(1, 2, 3, 4).wzyx + (float4)(f);
    float4 braces = {f.xyz, 1};
    f = (float4)(1, 2);         // error: takes 4 components, not 2
    f = (float4)(f, 1);         // error: takes 4 components, not 5
    f = (float4)(pair, 1, 2);   // error: 'int2' cannot be part of a 'float4'
    float4 few = {1, 2};        // error: takes 4 components, not 2
    f = as_float4(pair);        // error: cannot reinterpret
    f = convert_float4(pair);   // error: cannot take 'int2'
    f = convert_float4_sat(f);  // error: undeclared function
}
