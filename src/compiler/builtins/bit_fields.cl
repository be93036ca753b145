// cl_khr_extended_bit_ops. A field is first moved to the top of its word, so no shift count reaches
// the width.

#pragma each T in INTEGER
__elementwise $uT bitfield_extract_unsigned($T base, uint offset, uint count)
{
    $uT at_top = __ir_shl(($uT)base, $bitsT - offset - count);
    return count == 0 ? ($uT)0 : __ir_lshr(at_top, $bitsT - count);
}

#pragma each T in INTEGER
__elementwise $iT bitfield_extract_signed($T base, uint offset, uint count)
{
    $iT at_top = __ir_shl(($iT)base, $bitsT - offset - count);
    return count == 0 ? ($iT)0 : __ir_ashr(at_top, $bitsT - count);
}

#pragma each T in INTEGER
__elementwise $T bitfield_insert($T base, $T insert, uint offset, uint count)
{
    $T field = __ir_shl(bitfield_extract_unsigned(($T)-1, 0u, count), offset);
    return bitselect(base, __ir_shl(insert, offset), field);
}

#pragma each T in INTEGER
__elementwise $T bit_reverse($T base)
{
    return __reverse_bits(($uT)base);
}
