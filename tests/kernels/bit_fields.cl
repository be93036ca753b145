// Extended bit operations and integer dot products.
// requires: cl_khr_extended_bit_ops

// Every width of field, from none to the whole word.
// test fields: global 33
//   out uint {0x89abcdef >> 32 - i}*33
//   out int {i ? -0x76543211 >> 32 - i : 0}*33
//   out uint {0x12345678 | ((1 << i) - 1) << 32 - i}*33
kernel void fields(global uint *zero_extended, global int *sign_extended, global uint *inserted)
{
    uint i = get_global_id(0);
    zero_extended[i] = bitfield_extract_unsigned(0x89abcdef, 32 - i, i);
    sign_extended[i] = bitfield_extract_signed(0x89abcdef, 32 - i, i);
    inserted[i] = bitfield_insert(0x12345678, -1, 32 - i, i);
}

// test other_widths: global 1
//   in char 0x5c -1
//   out char -2 -1 0x3a -1 0x5d 0x7d
//   in ulong 0x0123456789abcdef
//   out ulong 0xf7b3d591e6a2c480 0x56789a 0x0123456700abcdef
kernel void other_widths(global const char2 *bytes, global char2 *of_bytes,
                         global const ulong *word, global ulong *of_word)
{
    of_bytes[0] = bitfield_extract_signed(*bytes, 1, 3);
    of_bytes[1] = bit_reverse(*bytes);
    of_bytes[2] = bitfield_insert((char2)(0x5c, 0x7c), (char2)((*bytes).y), 0, 1);
    of_word[0] = bit_reverse(*word);
    of_word[1] = bitfield_extract_unsigned(*word, 20, 24);
    of_word[2] = bitfield_insert(*word, 0x100UL, 24, 8);
}

// test dot_products: global 1, requires cl_khr_integer_dot_product
//   in uint 0xff80017f 0x80ff02fe
//   out int 97540 4 -33020 -508 97540 4 -33020 -508
//   out int -1 0x7fffffff -0x80000000 -408
#ifdef cl_khr_integer_dot_product
kernel void dot_products(global const uint *words, global int *sums, global int *saturated)
{
    uint a = words[0];
    uint b = words[1];
    sums[0] = dot(as_uchar4(a), as_uchar4(b));
    sums[1] = dot(as_char4(a), as_char4(b));
    sums[2] = dot(as_uchar4(a), as_char4(b));
    sums[3] = dot(as_char4(a), as_uchar4(b));
    sums[4] = dot_4x8packed_uu_uint(a, b);
    sums[5] = dot_4x8packed_ss_int(a, b);
    sums[6] = dot_4x8packed_us_int(a, b);
    sums[7] = dot_4x8packed_su_int(a, b);
    saturated[0] = dot_acc_sat(as_uchar4(a), as_uchar4(b), UINT_MAX - 5);
    saturated[1] = dot_acc_sat_4x8packed_ss_int(a, b, INT_MAX - 1);
    saturated[2] = dot_acc_sat_4x8packed_us_int(a, b, INT_MIN + 1);
    saturated[3] = dot_acc_sat(as_char4(a), as_uchar4(b), 100);
}

// Across items, where a processor may have an instruction for them. Item i has the bytes 4i to
// 4i + 3.
// test many_dots: global 64, requires cl_khr_integer_dot_product
//   in  uchar 0..255
//   in  char -128 127 -3 5
//   out int {4 * i + 136}*64
//   out int {4 * i + 136 - (i < 32 ? 0 : 256)}*64
//   out uint {64 * i * i + 48 * i + 14}*64
kernel void many_dots(global const uchar4 *x, global const char4 *weights, global int *mixed,
                      global int *with_signs, global uint *squares)
{
    size_t i = get_global_id(0);
    mixed[i] = dot(x[i], weights[0]);
    with_signs[i] = dot(as_char4(x[i]), weights[0]);
    squares[i] = dot(x[i], x[i]);
}
#endif
