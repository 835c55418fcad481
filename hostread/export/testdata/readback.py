"""Reads the exports of the capture `awkward` with Python's readers: readback.py FORMAT FILE."""

import csv
import json
import math
import struct
import sys

NAN, INF = math.nan, math.inf
BUILT_IN = {
    "record": ["all"] * 3,
    "site": ["test.cu:5"] * 3,
    **{name: [0] * 3 for name in ["device", "mark", "launch", "block_x", "block_y", "block_z"]},
    "thread_x": [0, 1, 2],
    "thread_y": [0] * 3,
    "thread_z": [0] * 3,
    "global_x": [0, 1, 2],
    **{name: [0] * 3 for name in ["global_y", "global_z", "seq"]},
}
COLUMNS = {
    **BUILT_IN,
    "ok": [True, False, True],
    "i8": [-128, 127, 0],
    "u16": [65535, 0, 1],
    "u32": [2**32 - 1, 2**31, 0],
    "i64": [-(2**63), 2**63 - 1, 2**53 + 1],
    "u64": [2**64 - 1, 2**63 + 1, 0],
    "p": [0x7F0012345678, 0, 2**64 - 1],
    "f32": [NAN, -0.0, 2.0**-149],
    "f64": [INF, -INF, 0.1],
    "h": [65504.0, -INF, 0.5],
    "bf": [1.5, NAN, -2.0],
    "e4": [448.0, 1.0, -0.5],
    "e5": [INF, 1.0, -2.0],
    "z": [[-1.0, 2.0], [0.5, -0.25], [0.0, 0.0]],
    "m": [[[1, 2, 3], [4, 5, -6]], [[0, 0, 0], [0, 0, 0]], [[7, 8, 9], [10, 11, 12]]],
    "kind": ["Glass", "Metal", "-5"],
    "s": ['=1+1,"é"\n', None, "\\xff\x1b..."],
    "tile": [[[1.0, 2.0], [3.0, 4.0]], [[5.0, 6.0], [7.0, None]], None],
    "row": [[1, 2], [3, 4], [5, 255]],
    "a[i].x": [1, 2, 3],
    "n": [4, 5, 6],
    "N": [7, 8, 9],
    "-(a / b)": [-1, -2, -3],
}


def same(got, want):
    # repr tells 1 from 1.0 and True, and 0.0 from -0.0, and finds NaN equal to itself.
    assert repr(got) == repr(want), f"\n got {got!r}\nwant {want!r}"


def same_columns(got, want):
    same(list(got), list(want))
    for name in want:
        same((name, got[name]), (name, want[name]))


def as_float32(text):
    return struct.unpack("f", struct.pack("f", float(text)))[0]


def check_msgpack(path):
    import msgpack

    data = open(path, "rb").read()
    document = msgpack.unpackb(data)
    same(list(document), ["version", "lost", "sites", "loss", "tables"])
    same((document["version"], document["lost"]), (1, 7))
    same([(s["site"], s["records"], s["lost"]) for s in document["sites"]], [("test.cu:5", 3, 7)])
    (table,) = document["tables"]
    same(table["record"], "all")
    columns = {c["name"]: c for c in table["columns"]}
    same([columns[n]["type"] for n in ["site", "m", "tile", "h"]], ["string", "[2][3]int16", "[?][?]float32", "float16"])
    same(columns["kind"]["enum"], {"Glass": -1, "Metal": 1})
    got = {name: list(values) for name, values in zip(columns, zip(*table["rows"], strict=True), strict=True)}
    same_columns(got, COLUMNS | {"kind": ["Glass", "Metal", -5], "s": COLUMNS["s"][:2] + [b"\xff\x1b..."]})
    assert bytes.fromhex("ca7fa00001") in data, "the signalling NaN has changed"


def check_jsonl(path):
    def refuse(word):
        raise ValueError(f"{word} is not JSON")

    rows = [json.loads(line, parse_constant=refuse) for line in open(path, encoding="utf-8")]
    got = {name: [row[name] for row in rows] for name in rows[0]}
    same(got["f64"], ["Infinity", "-Infinity", 0.1])
    got["p"] = [int(text, 16) for text in got["p"]]
    got["f32"] = [as_float32(v) for v in got["f32"]]
    for name in ["f64", "h", "bf", "e5"]:
        got[name] = [float(v) if isinstance(v, str) else v for v in got[name]]
    same_columns(got, COLUMNS)


def check_csv(path):
    header, *rows = csv.reader(open(path, encoding="utf-8", newline=""), strict=True)
    got = {name: list(values) for name, values in zip(header, zip(*rows, strict=True), strict=True)}
    for name in [*BUILT_IN, "i8", "u32", "i64", "u64", "kind", "a[i].x", "n", "N"]:
        same(got[name], [str(v) for v in COLUMNS[name]])
    for name in ["f64", "h", "bf", "e4", "e5"]:
        same([float(text) for text in got[name]], COLUMNS[name])
    same([as_float32(text) for text in got["f32"]], COLUMNS["f32"])
    same([got["m[1][2]"], got["z.re"], got["z.im"]], [["-6", "0", "12"], ["-1.0", "0.5", "0.0"], ["2.0", "-0.25", "0.0"]])
    same([json.loads(text or "null") for text in got["tile"]], COLUMNS["tile"])
    same(got["s"], ["'" + COLUMNS["s"][0], "", COLUMNS["s"][2]])
    same(got["'-(a / b)"], ["-1", "-2", "-3"])


def check_npz(path):
    import numpy

    arrays = numpy.load(path)
    about = json.loads(str(arrays["_dbgbuf"]))
    same((int(arrays["_lost"]), about["lost"], about["sites"][0]["lost"]), (7, 7, 7))
    got = {c["name"]: arrays[c.get("stored", c["name"])].tolist() for c in about["columns"]}
    differences = {
        "z": [-1 + 2j, 0.5 - 0.25j, 0j],
        "kind": [-1, 1, -5],
        "s": [COLUMNS["s"][0], "", COLUMNS["s"][2]],
        "tile": [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0],
    }
    same_columns(got, COLUMNS | differences)
    types = "bool int8 uint16 uint64 float32 float16 float32 float32 complex64 int16 uint8".split()
    same([arrays[name].dtype.name for name in "ok i8 u16 p f32 h bf e4 z m row".split()], types)
    same(arrays["f32"].view("<u4").tolist(), [0x7FA00001, 0x80000000, 1])
    same(arrays["tile.offsets"].tolist(), [0, 4, 7, 7])
    same(arrays["tile.shape"].tolist(), [[2, 2], [3, 2], [2, 2]])
    same([arrays["tile.null"].tolist(), arrays["s.null"].tolist()], [[False, False, True], [False, True, False]])
    assert not any("/" in name for name in arrays.files)


if __name__ == "__main__":
    globals()["check_" + sys.argv[1]](sys.argv[2])
