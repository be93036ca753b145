// cl_intel_subgroups, and its extensions to char, short and long.

#pragma each F in shuffle shuffle_xor, T in ELEMENT
__elementwise $T intel_sub_group_$F($T x, uint operand)
{
    return sub_group_$F(x, operand);
}

#pragma each T in ELEMENT
__elementwise $T intel_sub_group_shuffle_down($T current, $T next, uint distance)
{
    $T near = sub_group_shuffle_down(current, distance);
    $T far = sub_group_shuffle_down(next, distance);
    return get_sub_group_local_id() + distance < get_max_sub_group_size() ? near : far;
}

#pragma each T in ELEMENT
__elementwise $T intel_sub_group_shuffle_up($T previous, $T current, uint distance)
{
    $T far = sub_group_shuffle_up(previous, distance);
    $T near = sub_group_shuffle_up(current, distance);
    return get_sub_group_local_id() < distance ? far : near;
}

#pragma each T in char uchar short ushort
__elementwise $T intel_sub_group_broadcast($T x, uint item)
{
    return sub_group_broadcast(x, item);
}

#pragma each F in reduce scan_inclusive scan_exclusive, G in add min max, T in char uchar short ushort
$T intel_sub_group_$F_$G($T x)
{
    return sub_group_$F_$G(x);
}

// Blocks. A name's suffix gives the type, and each item takes every so many elements as a sub-group
// has items.

#pragma each T in UNSIGNED
$T intel_sub_group_block_read_$blockT(const global $T *p)
{
    return p[get_sub_group_local_id()];
}

#pragma each T in UNSIGNED
void intel_sub_group_block_write_$blockT(global $T *p, $T data)
{
    p[get_sub_group_local_id()] = data;
}

// Beyond an edge lies the pixel at that edge.
uchar __byte_of_row(global uchar *row, uint8 header, int x)
{
    int size = header.PIXEL_SIZE;
    int last_pixel = ((int)header.SIZE.x - 1) * size;
    return row[clamp(x & -size, 0, last_pixel) + (x & (size - 1))];
}

#pragma each T in UNSIGNED, A in read_only read_write
$T intel_sub_group_block_read_$blockT($A image2d_t image, int2 byte_coord)
{
    const int size = sizeof($T);
    uint8 header = __header(image);
    int x = byte_coord.x + size * (int)get_sub_group_local_id();
    int y = clamp(byte_coord.y, 0, (int)header.SIZE.y - 1);
    global uchar *row = __pixel_address(__image_pixels(image), header, (int3)(0, y, 0));
    $T data = 0;
    if ((x >= 0) & (x <= (int)(header.SIZE.x * header.PIXEL_SIZE) - size)) {
        __builtin_memcpy(&data, row + x, sizeof data);
        return data;
    }
    for (int i = 0; i < size; i++) {
        data |= ($T)__byte_of_row(row, header, x + i) << 8 * i;
    }
    return data;
}

#pragma each T in UNSIGNED, A in write_only read_write
void intel_sub_group_block_write_$blockT($A image2d_t image, int2 byte_coord, $T data)
{
    uint8 header = __header(image);
    uint x = byte_coord.x + (uint)sizeof data * get_sub_group_local_id();
    uint row_size = header.SIZE.x * header.PIXEL_SIZE;
    if (((uint)byte_coord.y >= header.SIZE.y) | (x >= row_size)) {
        return;
    }
    global uchar *row = __pixel_address(__image_pixels(image), header, (int3)(0, byte_coord.y, 0));
    if (row_size - x >= sizeof data) {
        __builtin_memcpy(row + x, &data, sizeof data);
        return;
    }
    for (; x < row_size; x++, data >>= 8) {
        row[x] = data;
    }
}

#pragma each T in UNSIGNED, N in 2 4 8 16
$T$N intel_sub_group_block_read_$blockT$N(const global $T *p)
{
    $T$N result;
    result[$K] = intel_sub_group_block_read_$blockT(p + $K * get_max_sub_group_size());
    return result;
}

#pragma each T in UNSIGNED, N in 2 4 8 16
void intel_sub_group_block_write_$blockT$N(global $T *p, $T$N data)
{
    intel_sub_group_block_write_$blockT(p + $K * get_max_sub_group_size(), data[$K]);
}

#pragma each T in UNSIGNED, N in 2 4 8 16, A in read_only read_write
$T$N intel_sub_group_block_read_$blockT$N($A image2d_t image, int2 byte_coord)
{
    $T$N result;
    result[$K] = intel_sub_group_block_read_$blockT(image, byte_coord + (int2)(0, $K));
    return result;
}

#pragma each T in UNSIGNED, N in 2 4 8 16, A in write_only read_write
void intel_sub_group_block_write_$blockT$N($A image2d_t image, int2 byte_coord, $T$N data)
{
    intel_sub_group_block_write_$blockT(image, byte_coord + (int2)(0, $K), data[$K]);
}

// Without a suffix, the type is uint.

#pragma each N in "" 2 4 8
uint$N intel_sub_group_block_read$N(const global uint *p)
{
    return intel_sub_group_block_read_ui$N(p);
}

#pragma each N in "" 2 4 8
void intel_sub_group_block_write$N(global uint *p, uint$N data)
{
    intel_sub_group_block_write_ui$N(p, data);
}

#pragma each N in "" 2 4 8, A in read_only read_write
uint$N intel_sub_group_block_read$N($A image2d_t image, int2 byte_coord)
{
    return intel_sub_group_block_read_ui$N(image, byte_coord);
}

#pragma each N in "" 2 4 8, A in write_only read_write
void intel_sub_group_block_write$N($A image2d_t image, int2 byte_coord, uint$N data)
{
    intel_sub_group_block_write_ui$N(image, byte_coord, data);
}
