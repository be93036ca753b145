// Operators on vectors.
void operators(float4 f, int4 i, uint4 u, char4 c, int2 pair, float s, bool b)
{
    f = f * 2 + s - 'a' + b;
    i = (i << pair.x) >> u << c;
    i = (f < s) | (f && s) | !f | (i ? 1 : 0);
    f = i ? f : s;
    f = s;
    f = f * 2.0;                // error: 'double' outranks the elements of 'float4'
    i = i + 1u;                 // error: outranks
    c = c + 1;                  // error: outranks
    i = i + s;                  // error: outranks
    i = i + u;                  // error: different vector types
    i = u;                      // error: cannot convert 'uint4' to 'int4'
    f = (float4)i;              // error: use a convert_ or as_ function
    s = f;                      // error: cannot convert 'float4' to 'float'
    f = f % f;                  // error: '%' cannot take
    f = ~f;                     // error: '~' cannot take
    f++;                        // error: '++' cannot take
    i = 1 << i;                 // error: '<<' cannot take
    i = i << pair;              // error: '<<' cannot take
    f = c ? f : f;              // error: same number and size
    f = f ? f : f;              // error: must be integers
    s += f;                     // error: cannot convert 'float4' to 'float'
    if (i) {                    // error: a condition must be a scalar
    }
}
