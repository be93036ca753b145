"""Whether two drivers left the same result in a memory object, to within rounding."""

import re

import numpy as np

from harness.fieldwork.recordings import Recording
from harness.opencl import Bytes
from harness.timing import FILL

# By an item's size. A tolerance is relative to the item's value plus the typical value.
TOLERANCES = {2: 1e-2, 4: 1e-3, 8: 1e-3}
OUTLIERS = 1e-3  # the share of items that may differ by more, as when rounding tips a comparison

SCALAR_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "half": "f2"}
CHANNEL_TYPES = {
    0x10D0: "i1",  # CL_SNORM_INT8
    0x10D1: "i2",  # CL_SNORM_INT16
    0x10D2: "u1",  # CL_UNORM_INT8
    0x10D3: "u2",  # CL_UNORM_INT16
    0x10D7: "i1",  # CL_SIGNED_INT8
    0x10D8: "i2",  # CL_SIGNED_INT16
    0x10DA: "u1",  # CL_UNSIGNED_INT8
    0x10DB: "u2",  # CL_UNSIGNED_INT16
    0x10DD: "f2",  # CL_HALF_FLOAT
    0x10DE: "f4",  # CL_FLOAT
}


def rounded_types(recording: Recording, index: int) -> list[str]:
    """The NumPy types in which this memory object may hold rounded results.

    The declaration is only a hint, since programs pass floats as bytes, structs and typedefs.
    """
    if image := recording.memory[index].image:
        return [CHANNEL_TYPES[image[2]]] if image[2] in CHANNEL_TYPES else []
    declared = next(each.type for each in recording.arguments if each.memory == index)
    scalar = re.sub(r"const |\d*\s*\*", "", declared)
    if scalar in ("int", "uint"):
        return []
    if scalar.endswith("long"):  # these are often sums in fixed point
        return ["i8"]
    return ["f4", SCALAR_TYPES.get(scalar, "f8")]


def share_beyond_rounding(result: Bytes, reference: Bytes, item_type: str) -> float:
    """The share of the written items that differ by more than rounding, when read as this type."""
    dtype = np.dtype(item_type)
    whole = len(reference) // dtype.itemsize * dtype.itemsize
    ours, theirs = (data[:whole].view(f"u{dtype.itemsize}") for data in (result, reference))
    unwritten = np.full(dtype.itemsize, FILL, np.uint8).view(theirs.dtype)[0]
    written = theirs[(theirs != unwritten) & (theirs != 0)].view(dtype)
    if not len(written) or not np.array_equal(result[whole:], reference[whole:]):
        return 1.0
    differs = ours != theirs
    with np.errstate(all="ignore"):
        a, b = (bits[differs].view(dtype).astype(np.float64) for bits in (ours, theirs))
        if dtype.kind != "f" and dtype.itemsize < 8:
            is_close = np.abs(a - b) <= 1
        else:
            sample = written[:: len(written) // 50021 + 1].astype(np.float64)
            typical = float(np.median(np.nan_to_num(np.abs(sample))))
            if not 1e-20 < typical < 1e20:  # the items are not of this type
                return 1.0
            tolerance = TOLERANCES[dtype.itemsize]
            is_close = np.isclose(a, b, tolerance, tolerance * typical, equal_nan=True)
    return min(1.0, int(np.count_nonzero(~is_close)) / len(written))


def differing_share(recording: Recording, index: int, result: Bytes, reference: Bytes) -> float:
    """0 if the results agree, or else the share of items that differ."""
    shares = []
    for item_type in rounded_types(recording, index):
        shares.append(share_beyond_rounding(result, reference, item_type))
        if shares[-1] <= OUTLIERS:
            return 0.0
    return min(shares) if shares else float(np.mean(result != reference))


def is_permutation(result: Bytes, reference: Bytes) -> bool:
    """Whether the same words lie in another order, as in a list that work-items append to."""
    whole = len(reference) // 4 * 4
    ours, theirs = (np.sort(data[:whole].view(np.uint32)) for data in (result, reference))
    return np.array_equal(ours, theirs) and np.array_equal(result[whole:], reference[whole:])
