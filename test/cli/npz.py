"""Files as scipy.sparse.save_npz writes them, made without NumPy."""
import io
import struct
import zipfile

CODES = {"i4": "i", "i8": "q", "f4": "f", "f8": "d", "b1": "?", "c16": "d", "f2": "e"}


def npy(kind, values):
    if isinstance(values, bytes):
        shape, data = "()", values
    else:
        parts = [part for value in values for part in ((value.real, value.imag) if "c" in kind else (value,))]
        shape, data = f"({len(values)},)", struct.pack(kind[0].replace("|", "<") + CODES[kind[1:]] * len(parts), *parts)
    header = f"{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}, }}".ljust(117) + "\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data


def archive(compression=zipfile.ZIP_DEFLATED, **arrays):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", compression) as file:
        for name, array in arrays.items():
            if array:
                with file.open(name + ".npy", "w", force_zip64=True) as member:
                    member.write(npy(*array))
    return packed.getvalue()


def example(**changes):
    """[1 0 2]
    [0 3 4]"""
    return archive(**{"indices": ("<i4", [0, 2, 1, 2]), "indptr": ("<i4", [0, 2, 4]), "format": ("|S3", b"csr"), "shape": ("<i8", [2, 3]),
                      "data": ("<f8", [1, 2, 3, 4]), **changes})
