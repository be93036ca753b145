// The rules of random kernels. They stay well defined because:
//
// - arithmetic that may overflow is unsigned, and indices and divisors are masked;
// - expressions have no effects, and an item writes only its own slots, but for atomics that
// commute;
// - a float leaf is a multiple of 1/16 within 60 of zero, and only leaves are multiplied, so
//   no float operation rounds, whether it is fused or not.
#include "grammar.h"

#define RULE_SET(name, ...)                                                                        \
    static const Rule name##_list[] = {__VA_ARGS__};                                               \
    const RuleSet name = {name##_list, COUNT_OF(name##_list)}

// clang-format off
RULE_SET(scalar_leaves,
    {30, 0, "$r", 0},
    {12, 0, "$k", 0},
    {8, LOOPS, "$i", 0},
    {5, 0, "$[n n pitch]", 0},
    {2, IN_KERNEL | WIDE, "wide", 0},
    {2, 0, "in[$i + $n]", 0},
    {1, 0, "$[get_global_size get_global_offset]($[0 1 2])", 0},
    {3, GROUPS, "$[get_group_id get_group_id get_num_groups get_local_size]($[0 0 1 2])", 0},
    {10, VARYING, "$[id id x x y]", 0},
    {4, VARYING | GROUPS, "get_local_id($[0 0 1 2])", 0},
    {10, VARYING, "in[$p]", 0},
    {4, VARYING | NARROW, "((global const $[uchar char ushort short] *)in)[$p]", 0},
    {2, VARYING | WIDE, "((global const ulong *)in)[$p]", 0},
    {3, VARYING | IN_KERNEL, "$[out twin][$o]", 0},
    {2, VARYING | IN_KERNEL | NARROW, "$[bytes shorts][$o]", 0},
    {4, VARYING | ARRAYS, "$[array[$n] small[$n] *cursor]", 0},
    {4, VARYING | RECORDS, "$[record.c record.s record.a[1] record.l record.v.z cell.b[$n] cell.l]", 0},
    {4, VARYING | VECTORS, "$z", 0},
    {20, VARYING | TILE_READABLE, "tile[$[(lid+$n)%GROUP GROUP-1-lid lid/2 $i%GROUP]]", 0});

RULE_SET(scalar_rules,
    {30, 0, "($W)$e $[+ + - *] ($W)$e", 0},
    {8, 0, "($W)$e $[+ *] ($W)$k", 0},
    {12, 0, "$e $[& | ^] $e", 0},
    {3, 0, "$[~ ! -]($W)$e", 0},
    {6, 0, "($W)$e << $[$n $n 8 16 31 32 $a]", 0},
    {6, 0, "$e >> $[$n $n 8 16 31 32 $a]", 0},
    {8, 0, "$a", 0},
    {3, 0, "($e & $[1 3 15 255]) $[+ - *] $[$n $i]", 0},
    {8, 0, "$c ? $e : $e", 0},
    {3, 0, "$c", 0},
    {6, DIVISION, "$e $[/ %] $d", 0},
    {3, DIVISION, "$e $[/ %] $[+ -](($e & $[7 63 0xffffff]) + 2)", 0},
    {2, DIVISION, "($U)$e $[/ %] (($U)$e | 1)", 0},
    {3, DIVISION | VARYING, "((int)id $[+ -] $n) $[/ %] $[pitch $d $d]", 0},
    {5, BUILT_INS, "$[min max]($e, $e)", 0},
    {5, BUILT_INS, "$[add_sat sub_sat mul_hi hadd rhadd rotate abs_diff](($U)$e, ($U)$e)", 0},
    {3, BUILT_INS, "$[add_sat sub_sat mul_hi hadd rhadd](($S)$e, ($S)$e)", 0},
    {3, BUILT_INS, "$[clz popcount]($e)", 0},
    {1, BUILT_INS, "abs(($S)($e | 1))", 0},
    {2, BUILT_INS, "clamp($e, ($T)$n, ($T)100)", 0},
    {2, BUILT_INS, "$[select bitselect]($e, $e, $e)", 0},
    {2, BUILT_INS, "convert_$T_sat($a)", 0},
    {3, 0, "in[$u & 255]", 0},
    {2, VARYING, "id < n ? in[$p] : $u", 0},
    {2, ARRAYS, "table[$u & 7]", 0},
    {4, VARYING | ARRAYS, "$[array small][$u & 7]", 0},
    {2, VARYING | RECORDS, "$[record.a[$u%3] cell.s[$u&3] cell.i[$u&1]]", 0},
    {4, VARYING | TILE_READABLE, "tile[$u % GROUP]", 0},
    {4, VARYING | FLOATS, "(int)(($f) * $[1 16 256])", 0},
    {2, VARYING | FLOATS, "convert_$T_sat$[_rte _rtz _rtp _rtn]($f)", 0},
    {1, FLOATS, "as_uint((float)$a)", 0});

RULE_SET(vector_leaves,
    {6, 0, "convert_$T($z)", 0},
    {1, 0, "convert_$T_sat($z)", 0},
    {2, 0, "($T)($k)", 0},
    {2, 0, "convert_$T((uint$w)($u))", 0},
    {3, 0, "convert_$T(vload$w($[id id $i], in + $n))", 0},
    {2, NARROW, "convert_$T(vload$w(id, (global const $[uchar short] *)in))", 0});

RULE_SET(vector_rules,
    {8, 0, "as_$T(as_$U($e) $[+ - * <<] as_$U($e))", 0},
    {5, 0, "$e $[& | ^ >>] $e", 0},
    {3, 0, "as_$T($e $[< <= == != && ||] $e)", 0},
    {3, 0, "$e > $e ? $e : $e", 0},
    {2, 0, "$c ? $e : ~$e", 0},
    {1, DIVISION, "$e $[/ %] (($e & ($T)(15)) + ($T)(1))", 0},
    {3, BUILT_INS, "$[min max add_sat hadd rotate]($e, $e)", 0},
    {1, BUILT_INS, "shuffle((uint4)($u, $u, $k, id), (uint2)($u, $n)).y > 9 ? $e : $e", 0},
    {1, FLOATS, "convert_$T_sat(convert_float$w($e & ($T)(63)) * $g)", 0});

RULE_SET(float_leaves,
    {6, 0, "$[f0 f1]", 0},
    {2, 0, "$[0.0f 1.0f 0.5f 2.0f (-1.0f) 0.0625f (-37.25f)]", 0},
    {2, 0, "(float)($u & 31)", 0},
    {2, 0, "(((int)(in[$p] & 511) - 256) * 0.125f)", 0});

RULE_SET(float_rules,
    {6, 0, "($f $[+ -] $f)", 0},
    {5, 0, "($g * $g)", 0},
    {3, 0, "($g * $g $[+ -] $f)", 0},
    {2, 0, "($c ? $f : -$f)", 0},
    {2, BUILT_INS, "$[fma mad]($g, $g, $f)", 0},
    {2, BUILT_INS, "$[fmin fmax]($f, $f)", 0},
    {3, BUILT_INS, "$[fabs floor ceil rint trunc round]($f)", 0});

RULE_SET(condition_leaves,
    {6, 0, "$r & $[1 2 4 6 16]", 0},
    {2, 0, "n $[< > !=] $[$n 100]", 0},
    {4, LOOPS, "$i $[< > == !=] $n", 0},
    {6, VARYING, "$[id x y] $[< < >= == !=] $[n n $n 30 $i pitch-2]", 0},
    {2, VARYING, "$[id x y] % $[2 3 4] == $[0 1]", 0},
    {2, VARYING | GROUPS, "get_local_id(0) $[< ==] $n", 0},
    {2, VARYING, "in[$p] & $[1 3 256]", 0});

RULE_SET(condition_rules,
    {10, 0, "$e $[< <= > >=] $e", 0},
    {5, 0, "($e & 3) $[== !=] ($e & 3)", 0},
    {2, 0, "$a $[< >= == !=] $a", 0},
    {6, 0, "$c $[&& ||] $c", 0},
    {1, 0, "!$c", 0},
    {3, VARYING | FLOATS, "$f $[< <= == != >] $f", 0},
    {2, VARYING | VECTORS, "$[any all](convert_int2(w$[0 1].s01) > $n)", 0});

RULE_SET(index_rules,
    {8, 0, "id", 0},
    {4, 0, "id + $[$n $i n]", 0},
    {3, 0, "id * $[2 3 4] + $n", 0},
    {1, 0, "id $[/ >> ^] $[1 2 3]", 0},
    {1, 0, "total - 1 - id", 0},
    {2, 0, "(y + $n) * pitch + x + $n", 0},
    {2, 0, "y * pitch + clamp((int)x $[+ -] $[1 2 $i], 0, pitch - 1)", 0},
    {1, 0, "max((int)y - 1, 0) * pitch + min((int)x + 1, n)", 0},
    {2, LOOPS, "$[$i*pitch+x y*pitch+$i x*8+$i]", 0},
    {1, 0, "(uchar)(id + $[$n 250])", 0});

RULE_SET(statement_rules,
    {20, 0, "$v = $e;", 0},
    {12, 0, "$v $[^= |= ^=] $e;", 0},
    {10, 0, "sum = sum * 3 + $u;", 0},
    {4, PAST_BARRIERS, "u$[0 1] $[= += ^=] $E;", 0},
    {5, CONVERGED, "u$[0 1] $[= += ^=] $E;", CONVERGED},
    {8, VECTORS, "$V = $e;", 0},
    {2, VECTORS, "$V.s$[0 1] = $a;", 0},
    {1, VECTORS, "$V.s10 = ($e).s01;", 0},
    {8, FLOATS, "f$[0 1] = tame($f);", 0},
    {6, ARRAYS, "$[array small][$[$n $u&7 $i&7]] $[= ^=] $u;", 0},
    {2, ARRAYS, "cursor = $c ? array + ($u & 7) : &sum;", 0},
    {2, ARRAYS, "*cursor += $u;", 0},
    {5, RECORDS, "$[record.c record.s record.a[$u%3] record.l record.v.z] = $a;", 0},
    {3, RECORDS, "$[cell.b[$u&7] cell.s[2] cell.i[$u&1] cell.l] = $a;", 0},
    {1, RECORDS, "record = turned(record, $u);", 0},
    {10, IN_KERNEL, "$[out out twin][$o] $[= += ^=] $u;", 0},
    {1, IN_KERNEL, "($c ? out : twin)[$o] = $u;", 0},
    {8, IN_KERNEL | NARROW, "$[bytes bytes shorts][$o] $[= = +=] $u;", 0},
    {1, IN_KERNEL | NARROW, "((global uchar *)&out[$o])[$u & 3] = $u;", 0},
    {4, IN_KERNEL | ATOMICS, "atomic_add(&counters[$[0 1 $u&7]], $[1 $u]);", 0},
    {1, IN_KERNEL | ATOMICS, "atomic_$[inc dec](&counters[$u & 7]);", 0},
    {1, IN_KERNEL | ATOMICS, "atomic_xor(&counters[8 + ($u & 7)], $u);", 0},
    {1, IN_KERNEL | ATOMICS, "atomic_max(&counters[16 + ($u & 7)], $u);", 0},
    {1, IN_KERNEL | ATOMICS, "atomic_min((global int *)&counters[24 + $n], (int)$u);", 0},
    {2, IN_KERNEL | ATOMICS, "sum += atomic_$[add sub xchg or and min](&out[$o], $u);", 0},
    {1, IN_KERNEL | ATOMICS, "sum += atomic_cmpxchg(&out[$o], $[$u out[$o]], $u);", 0},
    {8, CALLS | MAY_LOOP, "$v = $h(in, id, x, y, n, pitch, total, $a, &sum);", 0},

    {14, MAY_NEST, "if ($C) $b", 0},
    {10, MAY_NEST, "if ($C) $b else $b", 0},
    {2, MAY_NEST | CONVERGED, "if (id < total) $b", CONVERGED},
    {4, MAY_NEST | JUMPS,
     "switch ($E % 7) {\ncase 0: $b break;\ncase 1: case 5: $b $[break; ;]\n$[default: case(4):] $b "
     "$[break; ;]\ncase 3: $b\n}", MAY_BREAK},
    {8, MAY_NEST | MAY_LOOP, "for (int $I = 0; $I < $[2 3 4 (n&7) (int)($E&7)]; $I++) $b", MAY_CONTINUE},
    {2, MAY_NEST | MAY_LOOP, "for (int $I = $E & 7; $I $[> >=] 0; $I -= $[1 2 3]) $b", MAY_CONTINUE},
    {2, MAY_NEST | MAY_LOOP, "for ($[uint uchar size_t] $I = $E & 3; $I <= 5 && $C; $I += $[1 2]) $b", MAY_CONTINUE},
    {2, MAY_NEST | MAY_LOOP, "{ int $I = 0; while ($I++ < 5 && $C) $b }", MAY_CONTINUE},
    {2, MAY_NEST | MAY_LOOP, "{ int $I = 0; do $b while (++$I < (int)($E & 7)); }", MAY_CONTINUE},
    {2, MAY_LOOP,
     "{ int $I = 0; uint last; do last = in[(id & 15) + $I]; while (++$I < 4 & last); $v = last; }", 0},
    {3, MAY_NEST | MAY_LOOP_LONG, "for (int $I = $[0 0 $E&15]; $I < $[16 33 min(n,40)]; $I += $[1 1 4]) $b", MAY_CONTINUE},
    {3, MAY_NEST | GOTOS, "{ $b $b $L:; }", MAY_GOTO},
    {1, MAY_NEST | GOTOS, "{ if ($C) goto $L; $b if ($C) { $b $L: $b } else $b }", 0},
    {1, MAY_NEST | GOTOS | MAY_LOOP, "{ int $I = 0; $L: $b if (++$I < 4 && $C) goto $L; }", MAY_LOOP},
    {1, MAY_NEST | GOTOS | MAY_LOOP,
     "{ int $I = 0; if ($C) goto $L; do { $b $L: $b } while (++$I < 3); }", MAY_CONTINUE},
    {14, JUMPS | MAY_BREAK, "if ($C) $[break; break; {sum++;break;}]", 0},
    {10, JUMPS | MAY_CONTINUE, "if ($C) continue;", 0},
    {16, MAY_GOTO, "if ($C) goto $J;", 0},
    {3, JUMPS | MAY_RETURN, "if ($C && $C) $R", 0},

    {14, CONVERGED | MAY_NEST, "{ tile[lid] = $u; BARRIER; $b BARRIER; }", TILE_READABLE},
    {5, CONVERGED, "$v = exchange($[tile spare], lid, $u, $E);", CONVERGED},
    {3, CONVERGED, "barrier(CLK_$[LOCAL GLOBAL]_MEM_FENCE);", 0},
    {3, CONVERGED | MAY_LOOP,
     "{ tile[lid] = $u; BARRIER; for (int s = GROUP / 2; s > 0; s >>= 1) {\n"
     "if (lid < s) tile[lid] += tile[lid + s]; BARRIER; } u0 = tile[0]; BARRIER; }", 0},
    {3, CONVERGED | NARROW,
     "{ ((local uchar *)spare)[lid] = $u; BARRIER; sum += ((local char *)spare)[$u % GROUP]; BARRIER; }", 0},
    {3, CONVERGED | ATOMICS,
     "{ if (lid == 0) *spare = $n; BARRIER; if ($c) atomic_$[add max or](spare, $u); BARRIER;\n"
     "u1 = *spare; BARRIER; }", 0});
// clang-format on
