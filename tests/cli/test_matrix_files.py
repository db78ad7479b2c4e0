import json

import numpy as np
import pytest
from test_weights import HAMMING, HAMMING_WEIGHTS, brute_force, joined, random_rows

BITS = np.array([[int(c) for c in row] for row in HAMMING])
CHECKS = ["0111100", "1011010", "1101001"]
ROWS = joined("")
SAGE = joined(" ", "[", "]")


def alist(rows, rows_first=False):
    matrix = np.array([[int(c) for c in row] for row in rows])
    views = [matrix, matrix.T] if rows_first else [matrix.T, matrix]
    lines = [[len(view) for view in views], [view.sum(1).max() for view in views], *(view.sum(1) for view in views)]
    lines += [np.flatnonzero(line) + 1 for view in views for line in view]
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)


def blocks(*headed):
    parts = (f"  {title}\n\n" + "".join(f"  {'  '.join(row[cut])}\n" for row in HAMMING) for title, cut in headed)
    return "G =\n\n" + "\n".join(parts)


def weights(hnstune, text, *options):
    return hnstune.run("weights", hnstune.write("code.txt", text), *options)


@pytest.mark.parametrize(
    "text",
    [
        "4 7\n" + ROWS,
        "Hamming code\n7,4,,,,,\n" + joined(","),
        "4 7 2\n" + joined(" "),
        "? 4 7 2 1\n" + ROWS + "AUT: 168\n",
        "?4 7 2 hamming\n" + ROWS,
        blocks(("Columns 1 through 4", slice(4)), ("Columns 5 and 6:", slice(4, 6)), ("Column 7", slice(6, 7))) + ">>",
        "[1 0 0|0 0 1 1]\n[0 1 0|0 1 0 1]\n[-----+-------]\n[0 0 1|0 1 1 0]\n[0 0 0|1 1 1 1]\n",
        "".join(f"{row[:4]}|{row[4:]}\n" for row in HAMMING),
        "\\begin{pmatrix}\n" + joined(" & ", after=" \\\\") + "\\end{pmatrix}\n",
        "".join(f"g{i} = [{' '.join(row)}]\n" for i, row in enumerate(HAMMING)),
        "q := 2;\nG := Matrix(GF(q), [" + joined(",", "[", "]", ",")[:-1] + "]);",
        "Row reduced generator matrix of Hamming code\n" + joined(" "),
        "# G, the null space of the parity-check matrix\n" + ROWS + "# parity check matrix: see h.txt\n",
        "# sanity check: matrix has rank 4\n" + ROWS,
        "G = matrix(GF(2), [" + joined(",", "[", "]", ",") + "])\nH = LinearCode(G).parity_check_matrix()\n",
        "G = [\n" + "; ".join(HAMMING[:3]) + "\n" + HAMMING[3] + "\n];",
        "G = [1 0 0 0 ...\n 0 1 1; " + "; ".join(HAMMING[1:]) + "];",
        "%{\n1111111\n%}\n/* 1110000 */\n[7,4,3]\n```\n" + ROWS + "```\n",
        "".join(
            f"   {' '.join(f'[,{c + 1}]' for c in cs)}\n"
            + "".join(f"[{r + 1},] {' '.join(HAMMING[r][c] for c in cs)}\n" for r in range(4))
            for cs in (range(4), range(4, 7))
        ),
        "a,b,c,,d,e,f,g\n" + "".join(f"{','.join(row[:3])},{i},{','.join(row[3:])}\n" for i, row in enumerate(HAMMING)),
        "0000000\n" + ROWS,
        "From codes/*.txt\n" + ROWS,
        "no,b,c,d,e,f,g\n" + joined(","),
        "# A binary code, by its trace over GF(8)\n" + ROWS,
        "Generator matrix of no single parity check code\n" + ROWS,
        joined("", end="\n\n"),
    ],
)
def test_layouts_of_tools_are_read_without_a_warning(hnstune, text):
    run = weights(hnstune, text)
    assert run.stdout == HAMMING_WEIGHTS
    assert "warning" not in run.stderr


@pytest.mark.parametrize("rows", [HAMMING, HAMMING[:2], ["01", "11"], ["101"]])
@pytest.mark.parametrize("columns", [None, "abcdefg"])
def test_data_frames_give_the_bare_matrix(hnstune, rows, columns):
    frame = pytest.importorskip("pandas").DataFrame(
        [list(map(int, row)) for row in rows], columns=columns and list(columns[: len(rows[0])])
    )
    labelled = frame.rename(index=lambda row: f"generator {row}")
    texts = [
        frame.to_csv(),
        frame.to_csv(sep="\t"),
        frame.to_csv(index_label="row"),
        labelled.to_csv(sep=";", quoting=1),
    ]
    if columns or len(rows[0]) > 2:
        texts += [frame.to_csv(index=False), frame.to_string(), "A title,,\n\n" + frame.reset_index().to_csv()]
    for text in texts:
        assert weights(hnstune, text).stdout == brute_force(rows), text


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("".join(f"{i},{','.join(row)}\n" for i, row in enumerate(HAMMING)), "their index"),
        (",a,b,c,d,e,f,g\n" + "".join(f"{row[0]},{','.join(row)}\n" for row in HAMMING), "headed as an index"),
        ("# cyclic shifts mod 7\n" + ROWS, "another field"),
        ("# BCH code, roots over GF(8)\n" + ROWS, "another field"),
        ("# Computed from the parity-check matrix\n" + ROWS, "--parity-check"),
        ("# name: H\n" + ROWS, "--parity-check"),
        ("# rows: 5\n" + ROWS, "5 rows"),
        ("[7, 5, 2] Linear Code over GF(2)\n" + SAGE, "5 rows"),
        ("C := ExtendedCode(Matrix([" + joined(",", "[", "]", ",") + "]));", "'extendedcode' is not applied"),
        ("# The code\n" + ROWS[:16] + "# lower half of the matrix\n" + ROWS[16:], "line 4: the rows above"),
        ("7 4 3\n" + ROWS, "a distance"),
        ("H =\n" + ROWS, "--parity-check"),
        ("The parity-check matrix of the dual\n" + ROWS, "--parity-check"),
        (ROWS[:16] + "\n" + ROWS[16:], "line 3: the rows above and below"),
    ],
)
def test_doubts_earn_a_warning(hnstune, text, note):
    run = weights(hnstune, text)
    assert run.stdout == HAMMING_WEIGHTS
    assert note in run.stderr


def test_bar_of_a_stabilizer_matrix_earns_a_warning(hnstune):
    assert "[X|Z]" in weights(hnstune, "10010|01100\n01001|00110\n").stderr
    assert "[X|Z]" in weights(hnstune, "# stabilizer matrix\n1001001100\n0100100110\n").stderr
    assert "warning" not in weights(hnstune, "10|01\n01|00\n").stderr


@pytest.mark.parametrize("title", ["Parity check matrix", "# PARITY-CHECK MATRIX H:", "> ParityCheckMatrix(C);"])
def test_titled_parity_check_matrix_is_read_as_one_unless_told_otherwise(hnstune, title):
    run = weights(hnstune, "\n".join([title, *CHECKS]))
    assert run.stdout == HAMMING_WEIGHTS
    assert "--generator" in run.stderr
    assert hnstune.run("weights", "code.txt", "--generator").stdout == brute_force(CHECKS)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("10\u20130011\n" + ROWS, "line 1"),
        ("lOOOOll\n" + ROWS, "line 1"),
        ("1000\u00b0\u00b011\n" + ROWS, "line 1"),
        ("100#011\n" + ROWS, "line 1"),
        ("a,b,c,Remarks\n1,0,1,checked\n0,1,1,checked\n", "line 2: '1,0,1,checked' has words beside"),
        ("3 7\n" + ROWS, "line 1: '3 7' is neither"),
        ("Code A\n" + ROWS + "Code B\n" + ROWS, "line 6: a second matrix"),
        ("Code A\n" + SAGE + "\nCode B\n[1 1]\n", "line 7: a second matrix"),
        ("# code 1\n" + ROWS + "# code 2\n" + ROWS, "line 6: a second matrix"),
        ("A: " + SAGE + "B: " + SAGE, "line 5: a second matrix"),
        ("A = [1 1 0]\nB = [1 0 1; 0 1 1]", "line 2: a second matrix"),
        ("A = [1 1 0\n0 0 1]\nB = [1 0 1]", "line 3: a second matrix"),
        (ROWS + "-------\n" + ROWS, "line 5: a second matrix"),
        (("4 7\n" + ROWS) * 2, "line 6: a second matrix"),
        (("? 4 7 2 a\n" + ROWS) * 2, "line 6: a second matrix"),
        (blocks(("Columns 1 through 7", slice(7))) * 2, "a second matrix"),
        (alist(CHECKS) * 2, "a second matrix"),
        (blocks(("Columns 1 through 4", slice(4)), ("Column 7", slice(6, 7))), "column 5 on is missing"),
        (blocks(("Columns 1 through 4", slice(4)), ("Columns 5 through 7", slice(4, 7)))[:-10], "has 3 rows"),
        ("? 4 7 3 a\n" + ROWS, "GF(3)"),
        ("4 7 5\n" + ROWS, "GF(5)"),
        ("p = 2; m = 2\nF = GF(p^m)\n" + SAGE, "GF(2^2)"),
        ("K := FiniteField( 3 );\n" + SAGE, "GF(3)"),
        ("A ternary code\n" + ROWS, "another field"),
        ("# n=7, k=4, q=3\n" + ROWS, "another field"),
        ("// over F_5\n" + ROWS, "another field"),
        ("[7,4,3]_3 code\n" + ROWS, "another field"),
        ("%%MatrixMarket matrix coordinate pattern general\n% GF(4)\n1 2 1\n1 1\n", "another field"),
        ('{"q": 3, "G": [[1,1,0]]}', "another field"),
        ("# over \U0001d53d\u2083\n" + ROWS, "another field"),
        ("Z4 code\n" + ROWS, "another field"),
        ("# not binary: GF(3)\n" + ROWS, "another field"),
        ("F := GF(2, 2);\n" + SAGE, "GF(2^2)"),
        ("G = mod([1 1 0; 0 1 1], 3)", "another field"),
        ("np.array([[1, 1, 0]]) % 3", "another field"),
        ('{"a": [[1,1,0]], "b": [[0,1,1]]}', "a second matrix"),
        ('{"G": [[1,1,0]], "word": [1,1,0]}', "a second matrix"),
        ("[[1 0; 0 1], [1 1; 0 1]]", "a second matrix"),
        ("G = [1 0 1; 0 1 1]';", "transposed"),
        ("np.array([[1, 0],\n [1, 1]]).T", "transposed"),
        ("G = [eye(2) [0 1; 1 1]];", "extended"),
        ("1,0 0,0 1,0\n", "decimal"),
        (",a,b,c\n0,1,1,\n1,0,1,\n", "fill in"),
        ("[4 1 0]\n[1 0 1]\n", "line 1"),
        ("[1 0 1]\n[4, 1, 0]\n", "line 2"),
        ("1 0 1 ...\n0 1 1 ...\n1 1 0\n", "left out"),
        ("XZZXI\nIXZZX\n", "--css"),
    ],
)
def test_what_could_be_misread_is_refused_by_its_cause(hnstune, text, named):
    assert named in hnstune.error("weights", "-", feed=text)


def test_alist_with_more_checks_than_bits_needs_its_order(hnstune):
    assert weights(hnstune, alist(CHECKS)).stdout == HAMMING_WEIGHTS
    assert "--alist rows-first" in hnstune.error("weights", "-", feed=alist(CHECKS, rows_first=True))
    assert weights(hnstune, alist(CHECKS, rows_first=True), "--alist", "rows-first").stdout == HAMMING_WEIGHTS
    assert weights(hnstune, alist(CHECKS * 3), "--alist", "columns-first").stdout == HAMMING_WEIGHTS


def test_sparse_archives_of_scipy(hnstune):
    def save(form, data=None, shape=BITS.shape, **arrays):
        np.savez_compressed(hnstune.folder / "g", format=form, shape=shape, data=data or [1.0] * BITS.sum(), **arrays)
        return "g.npz"

    rows, columns = np.nonzero(BITS)
    assert hnstune.run("weights", save(b"coo", row=rows, col=columns)).stdout == HAMMING_WEIGHTS
    for form, matrix in (b"csr", BITS), ("csc", BITS.T):
        file = save(form, indices=np.nonzero(matrix)[1], indptr=np.cumsum([0, *matrix.sum(1)]))
        assert hnstune.run("weights", file).stdout == HAMMING_WEIGHTS
    assert "entry 2" in hnstune.error("weights", save(b"coo", [1, 1], row=[0, 0], col=[3, 3]))
    assert "do not make" in hnstune.error("weights", save(b"coo", [1], row=[4], col=[0]))
    assert "do not make" in hnstune.error("weights", save(b"csr", [1], indices=[0], indptr=[0, 9, 1]))
    assert "tocsr" in hnstune.error("weights", save(b"dia"))
    assert "limit" in hnstune.error("weights", save(b"coo", [1], (10**6, 10**6), row=[0], col=[0]))


@pytest.mark.parametrize(
    ("command", "named"), [("weights", "both the code and its dual"), ("distance", "2^28 entries")]
)
def test_large_sparse_matrix_is_refused_before_its_elimination(hnstune, command, named):
    rows = np.arange(90_000) // 6
    columns = (rows + np.random.default_rng(0).choice(30_000, 6, replace=False)[np.arange(90_000) % 6]) % 30_000
    np.savez(hnstune.folder / "h", format=b"coo", shape=(15_000, 30_000), data=rows * 0 + 1, row=rows, col=columns)
    assert named in hnstune.error(command, "h.npz", "--parity-check")


def test_weights_of_many_codes(hnstune):
    hnstune.use_runtimes()
    codes = [random_rows(5 + i, 1 + i % 7, i) for i in range(40)]
    for i, rows in enumerate(codes):
        hnstune.write(f"{i}", "\n".join(rows))
    results = json.loads(hnstune.run("--json", "weights", *range(40)).stdout)["results"]
    assert [result["file"] for result in results] == list(map(str, range(40)))
    parts = hnstune.run("weights", *range(40)).stdout.split("# ")[1:]
    for rows, result, part in zip(codes, results, parts, strict=True):
        assert "".join(f"{w['weight']} {w['count']}\n" for w in result["distribution"]) == brute_force(rows)
        assert part.split("\n", 1)[1] == brute_force(rows)
    assert "hard: " in hnstune.error("weights", 0, hnstune.write("hard", "\n".join(random_rows(300, 100))))
