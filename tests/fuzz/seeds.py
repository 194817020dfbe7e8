"""The fuzz targets' first inputs, and the words that mutations insert.

As a program, it writes them into a folder for libFuzzer.
"""

import hashlib
import shlex
import struct
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Every input that a target ever failed on, in a file named TARGET-anything.
FAILURES = ROOT / "tests/fuzz/failures"
UNKNOWN = -(2**63)

OPS = [
    "nanmean",
    "ReduceMean",
    "aten::var_mean",
    'v1:var_mean(dialect=torch, axes=[0,2], keepdims=true, correction=0.5, label="é\\x01\\n\'")',
    "v1:min,max,argmin,argmax(axes=[0,-1], skip_nan=true, last_index=true)",
    "sum,prod,std,any,all,count,count_nonzero,l1,l2,sum_square,abs_max,log_sum,logsumexp",
    "v1:argmax(out_dtype=i32)",
    "v1:sum,min,weight_sum(initial=-1.5e3)",
    'v1:max,mean(initial=-7, time_type="datetime64[10ms]")',
    "v1:max,argmax,count(out_dtype=f64, index_dtype=i16)",
    "v1:sum,var,l2(dialect=tensorflow, axes=[0])",
    "v1:mean(in_quantization=(scale=0.5, zero_point=-3), out_quantization=(scale=2, zero_point=0))",
    "v1:sum(dialect=mindspore, axes=[1], reduce_to_end=true, coeff=1e-3)",
    "v1:sum(dialect=nd4j, context_axes=[1])",
    "v1:l2(dialect=onnx, axes=[], noop_with_empty_axes=true)",
    "v1:tile(multiples=[2,3,1])",
    "v1:tile_gradient(multiples=[2,3,1])",
    "v1:broadcast(shape=[5,2,3,4])",
    "v1:broadcast_gradient(shape=[1,4])",
]
COMMANDS = [
    "var --shape '(32, 64)' --axis=-1 --ddof 1 --dtype float16 --keepdims --layout f",
    "tile --shape 4x5 --multiples [3,3] --strides 1,-4 --offset 3 -ho out --emit ir",
    "ReduceMean --dialect onnx --shape 2x3 --layout order:1,0 --threads 2 --cpu haswell",
    "sum --shape 2x3 --axes '' --skip_nan --dtype torch.half --piece_bytes 1.5MiB",
    "--shape 2x3 --layout step:2,-1 --skip-nan --last-index --out-dtype i32 -- argmax",
    "mean --shape ?x?x384 --strides ?,384,1 --axis 1",
    "max --shape '(?, 3, ?)' --layout step:2,1,-1",
    "broadcast(shape=[?,?,3]) --shape ?x1 --layout f",
    "mean,weight_sum --shape 2x3x4 --where 3x1 --weights 4 --weights-dtype u8 --byte-swapped",
    "max --shape ?x?x3 --where ?x1 --where-strides ?,0 --initial -inf",
    "sum --shape 2x3 --dtype u64 --weights 2x3 --weights-strides 1,2 --initial 9223372036854775808",
]
NUMBERS = [0, -1, 2**31, 2**32, 2**48, 2**62, 2**63 - 1, UNKNOWN]
WORDS = [
    *map(str, NUMBERS),
    "1e308",
    "nan",
    "-0.0",
    "0x1p-1074",
    "()",
    "?",
    "\u00d7",
    "\ufeff",
    "\r\n",
]


def npy(version: int, descr: str, fortran: bool, shape: tuple[int, ...]) -> bytes:
    fields = {"descr": descr, "fortran_order": fortran, "shape": shape}
    header = f"{fields}\n".encode()
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + bytes(48)


def state(op: str, dtype: int, shape: tuple[int, int, int], version: int = 2) -> bytes:
    """Without the states and the checksum, which the target adds."""
    text = op.encode()
    edition = 0 if version == 1 else 2
    fields = (version, dtype, 0, 3, len(text), 0, edition, 12, 1, *shape)
    return struct.pack("<8s5I2H5q", b"RJSTATE", *fields) + text


def seeds() -> dict[str, list[bytes]]:
    rows = (ROOT / "tools/bench/suite.tsv").read_bytes().splitlines(keepends=True)
    commands = [*map(shlex.split, COMMANDS), *([op, "--shape", "2x3x4"] for op in OPS)]
    return {
        "npy": [
            npy(1, "<f4", False, (3, 4)),
            npy(2, ">i8", True, ()),
            npy(3, "|b1", False, (0,)),
            npy(1, "float32", False, (2,)),
            npy(1, "f16", False, ()),
            npy(1, "<M8[ns]", False, (2,)),
            npy(1, ">m8[10s]", True, (2, 3)),
            npy(1, "datetime64[2147483647W]", False, ()),
        ],
        "op_text": [op.encode() for op in OPS],
        "suite": [
            *rows,
            b"name,op,dtype,shape,axes,layout\r\na,mean,F32,2x3,0,1,order:1,0\r\n",
            b"name,op,dtype,shape,where,weights,weights_dtype\na,mean,f32,2x3,2x1,3,f64\n",
            b"op\tname\tdtype\tshape\nsum\tname\tf32\t4\n",
            b'Title\n,axis,notes,op,shape,dtype,name\n0,"0,1","a ""b"" :(",sum,2x3,fp16,a\n',
            b'a;"min,max";i8;(2, 3);[0];step:2,-1\nb;tile;u8;4;3\n',
        ],
        "state": [
            *(path.read_bytes() for path in sorted(ROOT.glob("tests/runtime/states/*.state"))),
            *(state(op, 12, (2, 3, 4)) for op in OPS),
            *(state(op, 4, (2, 3, 4), version=1) for op in OPS),
            *(state(op, 6, (UNKNOWN, 3, 4)) for op in OPS),
            *(state(op, 10, (2**40, 3, UNKNOWN)) for op in OPS),
        ],
        "arguments": ["\0".join(words).encode() for words in commands],
        "plan": [hashlib.shake_128(b"%d" % n).digest(16 + n) for n in range(384)],
    }


def first_inputs() -> dict[str, list[bytes]]:
    inputs = seeds()
    for target, listed in inputs.items():
        listed.extend(path.read_bytes() for path in sorted(FAILURES.glob(f"{target}-*")))
    return inputs


def dictionary() -> list[bytes]:
    return [word.encode() for word in WORDS] + [struct.pack("<q", n) for n in NUMBERS]


def main(folder: Path) -> None:
    for target, inputs in first_inputs().items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(inputs):
            (folder / target / f"seed-{number}").write_bytes(data)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word) for word in dictionary())
    (folder / "words").write_text("".join(f'"{word}"\n' for word in escaped))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
