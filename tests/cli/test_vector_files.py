"""The files that `hamming` reads and writes."""

import gzip
import io
import os

import numpy as np
import pytest

BYTES = np.random.default_rng(1).integers(0, 256, (40, 16), np.uint8)
BITS = np.unpackbits(BYTES, axis=1)
HEXES = [row.tobytes().hex() for row in BYTES]
NAMES = [f"my photo {i}.jpg" for i in range(40)]
DISTANCES = [[q, i, int((BITS[q] != BITS[i]).sum())] for q in range(3) for i in range(40)]


def saved(*arrays, save=np.save, **named):
    save(file := io.BytesIO(), *arrays, **named)
    return file.getvalue()


def lines(pattern, head=""):
    rows = (
        pattern.format(i=i, hex=h, HEX=h.upper(), name=NAMES[i], bits="".join(bits), cells=",".join(bits))
        for i, (h, bits) in enumerate(zip(HEXES, BITS.astype(str), strict=True))
    )
    return (head + "".join(row + "\n" for row in rows)).encode()


def headings(pattern):
    return ",".join(pattern.format(i) for i in range(128))


def fps(bits, ids=NAMES):
    records = zip(np.packbits(bits, axis=1, bitorder="little"), ids, strict=False)
    return f"#FPS1\n#num_bits={bits.shape[1]}\n" + "".join(f"{row.tobytes().hex()}\t{name}\n" for row, name in records)


def hamming(hnstune, vectors, queries, *options, **settings):
    files = [hnstune.write(name, contents).name for name, contents in [("set", vectors), ("queries", queries)]]
    return hnstune.run("hamming", *files, "--engine", "host", *options, **settings)


def rows(done):
    return [list(map(int, line.split())) for line in done.stdout.splitlines()]


WITH_IDS = {
    "blanks": lines("{hex}  {name}"),
    "blanks or tabs": lines("{name} {hex}").replace(b"jpg ", b"jpg\t", 20),
    "id first": lines("{name} 0x{hex}"),
    "tab": lines("{name}\t{HEX}\r", "\ufeffHashes of 2024\r\n\r\nfile\tphash\r\n"),
    "quotes": lines('"{hex}";"{name}"\n;', '"hash";"file"\n'),
    "pandas": lines("{i},{name},{hex},cat or dog", ",file,hash,label\n"),
    "saved twice": lines("{i},{i},{name},{hex}", ",Unnamed: 0,file,hash\n"),
    "bar": lines("{name}|{hex}"),
    "bar last": lines("{hex}|{name}"),
    "bits": lines("{bits},{name}", "bits,name\n"),
    "named id": lines("CCO,{name},{hex}", "smiles,ID,fp\n"),
    "index of names": lines("{name},{hex},180.{i}", ",fp,weight\n"),
    "wide": lines("{i},{name},{cells},1", f"Actives,,\n,name,{headings('Bit_{}')},active\n"),
    "wide by semicolons": lines("{cells},{name}", f"{headings('is {}x')},name\n").replace(b",", b";"),
    "fps": fps(BITS).encode(),
    "npz": saved(save=np.savez, names=NAMES, codes=BYTES),
}
FORMS = {
    **WITH_IDS,
    "hex": lines("{hex}"),
    "series": lines("{i},{hex}", ",0\n"),
    "rows": lines("{bits}"),
    "comment": lines("{hex}", f"#old {HEXES[5]}\n"),
    "comment above bits": lines("{cells}", "#seed 12345678\n"),
    "frame": lines("{cells}", headings("{}") + "\n"),
    "frame with empty cells": lines("{cells},", "Title" + "," * 128 + f"\n{headings('{}')},\n"),
    "frame with index": lines("{i},{cells}", f",{headings('{}')}\n"),
    "truths": f"{headings('b{}')}\n".encode() + lines("{cells}").replace(b"0", b"False").replace(b"1", b"True"),
    "int8": saved(BYTES.view(np.int8)),
    "uint64": saved(BYTES.view(">u8").astype("<u8")),
    "big-endian": saved(BYTES.view(">i4")),
    "unpacked": saved(BITS.astype(">i2")),
    "squares": saved(BITS.astype(bool).reshape(-1, 8, 16)),
    "ragged names": lines("{name} {hex}").replace(b"my photo 0", b"a").replace(b"my photo 39", b"b"),
    "fortran": saved(np.asfortranarray(BYTES)),
    "deflated": saved(np.asfortranarray(BITS.astype(bool)), save=np.savez_compressed),
    "bvecs": b"".join(b"\x10\0\0\0" + row.tobytes() for row in BYTES),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_holds_the_same_vectors_gzipped_or_not(hnstune, form):
    for contents in (FORMS[form], gzip.compress(FORMS[form])):
        assert rows(hamming(hnstune, contents, saved(BYTES[:3]))) == DISTANCES


@pytest.mark.parametrize("form", WITH_IDS)
def test_ids_stand_in_place_of_positions(hnstune, form):
    done = hamming(hnstune, WITH_IDS[form], saved(BYTES[7]), "--top", 1, "--ids")
    assert done.stdout == "0\tmy photo 7.jpg\t0\n"


@pytest.mark.parametrize(
    ("head", "row", "options", "name"),
    [
        ("image_id,hash,album", "{i},{hex},x", "--ids", "7"),
        ("", "{i}{i}0,{hex},cat", "--ids", "770"),
        (",fp,weight", "9{i},{hex},180.5", "--ids", "97"),
        ("smiles,ChEMBL,fp", "CCO,c{i},{hex}", "--id-column=chembl", "c7"),
        (f"smiles,ChEMBL,{headings('{}')}", "CCO,c{i},{cells}", "--id-column=chembl", "c7"),
    ],
    ids=range(5),
)
def test_id_is_the_column_that_names_the_rows(hnstune, head, row, options, name):
    assert hamming(hnstune, lines(row, head + "\n"), HEXES[7], "--top", 1, options).stdout == f"0\t{name}\t0\n"


def test_index_of_a_short_frame_is_no_bit(hnstune):
    frame = ",b0,b1,b2,b3\n0,0,1,1,0\n1,0,1,1,1\n"
    assert hamming(hnstune, frame, frame, "--threshold", 0.5).stdout.splitlines()[1] == "0 1 0.666667"


@pytest.mark.parametrize(
    ("vectors", "queries", "words"),
    [
        (FORMS["wide"], FORMS["fps"], "and not 'active'"),
        ("x1,x2,x3,parity\n0,1,0,1\n", "0101", "and so was 'parity'"),
        (FORMS["hex"], "0110" * 8, "only 0 and 1"),
        (saved(BYTES.view(np.uint64)[:, 0]), saved(np.array([0, 1, 1, 0])), "only 0 and 1"),
    ],
    ids=["label", "matrix", "text", "array"],
)
def test_doubtful_reading_is_pointed_out(hnstune, vectors, queries, words):
    assert words in hamming(hnstune, vectors, queries).stderr


@pytest.mark.parametrize("form", ["blanks", "npz", "fortran"])
def test_pipes_serve_as_either_file(hnstune, form):
    near, far = os.pipe()
    os.write(far, gzip.compress(FORMS[form]))
    os.close(far)
    done = hnstune.run("hamming", f"/dev/fd/{near}", "-", feed="\n".join(HEXES[:3]), pass_fds=[near])
    os.close(near)
    assert rows(done) == DISTANCES


def test_standard_input_is_named_and_serves_once(hnstune):
    hnstune.write("set", FORMS["hex"])
    assert "standard input, line 3" in hnstune.error("hamming", "set", "-", feed=f"{HEXES[0]}\n{HEXES[1]}\nnan\n")
    assert "Only one" in hnstune.error("hamming", "-", "-")


@pytest.mark.parametrize("form", ["text", "spaced", "npz"])
def test_long_files_are_read_again_for_each_batch_of_queries(hnstune, form):
    bits = np.random.default_rng(2).integers(0, 2, (2100, 1024), np.uint8)
    packed = np.packbits(bits, axis=1)
    contents = {
        # Ids that shrink make the count hard to guess from the first lines.
        "text": lambda: "".join(f"{row.tobytes().hex()} {'x' * (2100 - i)}\n" for i, row in enumerate(packed)).encode(),
        "spaced": lambda: np.insert(bits + ord("0"), range(1, 1025), [32] * 1023 + [10], axis=1).tobytes(),
        "npz": lambda: saved(packed, save=np.savez_compressed),
    }[form]()
    done = hamming(hnstune, gzip.compress(contents, 1), contents, "--radius", 0)
    assert rows(done) == [[i, i, 0] for i in range(2100)]
    assert len(rows(hamming(hnstune, contents, saved(packed[0]), "--top", 10**9))) == 2100


def test_flat_wide_integers_are_hashes_unless_they_make_one_query(hnstune):
    words = BYTES.view(np.uint64)
    assert rows(hamming(hnstune, saved(words[:, 0]), saved(words[5:7, 0]), "--top", 1)) == [[0, 5, 0], [1, 6, 0]]
    assert rows(hamming(hnstune, saved(words), saved(words[5]), "--top", 1)) == [[0, 5, 0]]


@pytest.mark.parametrize(
    ("vectors", "queries"),
    [
        (fps(BITS), saved(np.packbits(BITS[:3], axis=1, bitorder="little"))),
        (saved(BYTES.view("<u8")), saved(BYTES[:3])),
    ],
    ids=["fps", "view"],
)
def test_bit_order_is_never_mixed_in_silence(hnstune, vectors, queries):
    assert "--bit-order" in hamming(hnstune, vectors, queries).stderr
    done = hamming(hnstune, vectors, queries, "--bit-order", "little")
    assert rows(done) == DISTANCES
    assert "order" not in done.stderr


@pytest.mark.parametrize(
    ("contents", "flag", "value", "distance"),
    [
        ("1000000000000017\n1000000000000020\n", "--format", "hex", 5),
        ("-1\n18446744073709551612\n", "--format", "decimal", 2),
        ("00ff00ff,aaaa0000\n00ff00fe,aaaa0007\n", "--column", 2, 3),
        (saved(np.array([[1, -1], [1, 1]], np.int8)), "--format", "packed", 7),
        ("1110000001111111 00000000\n1110000001111100 00000001\n", "--column", 1, 2),
        (saved(np.array([[0, 33], [4, 33]], np.uint32)), "--format", "packed", 1),
        (saved(np.array([[i, 2**63] for i in range(3)], np.uint64)), "--format", "packed", 1),
    ],
    ids=["hex", "decimal", "column", "signs", "groups", "counts", "index"],
)
def test_an_ambiguous_file_names_the_way_out(hnstune, contents, flag, value, distance):
    assert flag in hamming(hnstune, contents, contents, status=2).stderr
    assert rows(hamming(hnstune, contents, contents, flag, value))[:2] == [[0, 0, 0], [0, 1, distance]]


@pytest.mark.parametrize(
    ("contents", "options", "words"),
    [
        (",file,hash\n0,a,-5.77e+18\n1,b,8.65e+18\n", "--format decimal", "line 2: '-5.77e+18'"),
        (",file,hash\n0,a,-5.77e+18\n1,b,8.65e+18\n", "--format decimal --column 3", "line 2: '-5.77e+18'"),
        ("x,100000,1.26710E+19\ny,100007,9.79431E+18\n", "--format decimal", "columns 2 and 3"),
        ("x,100000,1.26710E+19\ny,100007,9.79431E+18\n", "--format hex", "columns 2 and 3"),
        ("a,1.26710E+19\nb,9.79431E+18\n", "", "rounded"),
        ("a 12671012005434512721\n#page 2\n", "--format decimal", "line 2 may be a comment"),
        (lines("{name},{hex}"), "--column 9", "column 9"),
        (lines("{name},{hex}"), "--column 1", "column 1"),
        (FORMS["uint64"], "--column 2", "column 2"),
        (lines("{name},{hex}", "file,hash\n"), "--id-column name", "headed 'name'"),
        ("CCO ethanol\nc1ccccc1O phenol\n", "", "a column of hashes"),
    ],
    ids=range(11),
)
def test_no_other_column_stands_in_for_the_hashes(hnstune, contents, options, words):
    message = hamming(hnstune, contents, contents, *options.split(), status=2).stderr
    assert words in message
    assert "--format hex" not in message


def test_queries_of_one_column_need_no_column(hnstune):
    assert rows(hamming(hnstune, lines("{hex},{hex}"), "\n".join(HEXES[:3]), "--column", 2)) == DISTANCES
    done = hamming(hnstune, lines("{hex},{hex}"), "".join(f"{h} a.jpg\n" for h in HEXES[:3]), "--column", 2)
    assert (rows(done), "in column 1, not 2" in done.stderr) == (DISTANCES, True)


@pytest.mark.parametrize("separator", ", ")
def test_a_name_may_start_like_a_comment(hnstune, separator):
    contents = "#1.jpg,0\na.jpg,12671012005434512721\n# 7 more\n#2: b.jpg,0\n".replace(",", separator)
    done = hamming(hnstune, contents, "0", "--format", "decimal", "--radius", 0, "--ids")
    assert done.stdout == "0\t#1.jpg\t0\n0\t#2: b.jpg\t0\n"


@pytest.mark.parametrize("value", [0, 1, 2**63, 0x1234567812345678])
def test_queries_follow_the_set(hnstune, value):
    values = [0xAFD87A48F8A25551, value]
    hexes, integers = "".join(f"{v:016x}\n" for v in values), saved(np.array(values, np.uint64))
    for vectors, query in [(hexes, f"{value:016x}"), (hexes, saved(np.array([value], np.uint64))), (integers, hexes)]:
        done = hamming(hnstune, vectors, query, "--radius", 0)
        assert rows(done)[-1][1:] == [1, 0]
        assert "--" not in done.stderr


def test_packed_queries_like_the_set_may_hold_small_numbers(hnstune):
    assert len(rows(hamming(hnstune, FORMS["uint64"], saved(np.array([[0, 5]], np.uint64))))) == 40


def test_single_bits_in_uint8_are_pointed_out(hnstune):
    assert "astype(bool)" in hamming(hnstune, saved(BITS), FORMS["fps"], status=2).stderr
    assert "astype(bool)" in hamming(hnstune, saved(BITS), saved(BITS)).stderr


DAMAGED = {
    "line 2: the quoted cell": f'file,hash\n"a\nb",{HEXES[0]}\nc,{HEXES[1]}\n',
    "line 1201: the quoted cell": lines("{hex},{name}") * 30 + f'{HEXES[0]},"a\nb"\n'.encode(),
    "line 2 is below the header": lines("{name},{hex}", "file,hash\nbroken.jpg,\n"),
    "padded": WITH_IDS["id first"] + b"blank 0x0\n",
    "strings": saved(save=np.savez, hashes=HEXES, files=NAMES),
    "line 41: expected 32": FORMS["hex"] + b"abc1\n",
    "line 1: 'x": b"x" + FORMS["hex"][1:],
    "line 41: the hash is missing": FORMS["series"].replace(HEXES[39].encode(), b""),
    "line 41: '#'": FORMS["hex"] + b"#N/A\n",
    "line 1 has a hash": FORMS["id first"].replace(b"0.jpg ", b"0.jpg,", 1).replace(b"my photo 0", b"x" * 20, 1),
    "cut short": gzip.compress(FORMS["int8"])[:-3],
    "not an intact": FORMS["npz"].replace(BYTES[3].tobytes(), bytes(16)),
    "'left', 'right'": saved(save=np.savez, left=BYTES, right=BYTES),
    "no vectors": b"",
    "line 42: the hash is missing": lines("{hex},{name}", "hash,file\n") + f",{HEXES[0]}\n".encode(),
    "line 2: the entry '7' in column 2": FORMS["frame with index"].replace(f"\n0,{BITS[0, 0]}".encode(), b"\n0,7"),
    "line 41: this row has 129 cells": FORMS["frame"][:-1] + b",1\n" + lines("{cells}"),
    "--format decimal": "file,hash\nblack.jpg,0\na.jpg,9571903586389970417\nb.jpg,9571903586389970416\n",
    "is JSON": lines('{{"file":"{name}","hash":"{hex}"}}'),
}


@pytest.mark.parametrize("words", DAMAGED)
def test_damage_is_named(hnstune, words):
    assert words in hamming(hnstune, DAMAGED[words], FORMS["hex"], status=2).stderr


def test_ids_stay_text_in_every_output(hnstune):
    ids = ["007", 'a "b" \\', "größe"]
    contents = fps(BITS[:3], ids)
    expected = [{"query": i, "index": i, "distance": 0, "query_id": ids[i], "id": ids[i]} for i in range(3)]
    hamming(hnstune, contents, contents, "--ids", "--top", 1, "-o", "out.npz")
    with np.load(hnstune.folder / "out.npz") as arrays:
        assert [{key: arrays[key][i].item() for key in arrays} for i in range(3)] == expected
    assert hnstune.json("hamming", "set", "queries", "--ids", "--top", 1)["results"] == expected
    assert ".npz" in hnstune.error("hamming", "set", "queries", "--ids", "-o", "out.npy")
    assert "needs ids" in hamming(hnstune, FORMS["hex"], FORMS["hex"], "--ids", status=2).stderr


def test_weights_reads_an_archive_of_one_array(hnstune):
    hnstune.write("code.npz", saved(np.ones((1, 3), np.uint8), save=np.savez_compressed))
    assert hnstune.run("weights", "code.npz").stdout == hnstune.run("weights", "-", feed="111").stdout
