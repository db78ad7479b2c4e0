"""hnstune_tuned.h: that it compiles cleanly, and answers as the library and `best` do."""

import copy
import json
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from applications import STRICT, Client
from conftest import ROOT, Hnstune, needs_program, runtime

ODD = "a\"b'*/ /* ??/ %s%n \\ \u00e9\n#error"
RULES = """
n + m - 3; -n // 7; -n % 7; n % -7; n / m; n / 4 // 1.5; n / 4 % 1.5; n ** 2; 2 ** (m % 9); n ** -1; m << 3; -n >> 2
n & m | 5 ^ n; ceil(n / m); floor(-n / 3); round(n / 2); int(-n / 3); abs(m - n); fmod(-n, 7); min(n, m, 40)
max([n, m]); gcd(n, m); lcm(n, m); isqrt(n * m); sqrt(n); ceil(log2(n)); round(1000 * log(n)); round(exp(m % 7))
floor(log10(n)); 3 < n <= m; n if n % 2 else 'even'; n > 9 and m or 0; not n % 3; m in [1, 2, 64]; n not in range(5, 50)
sum(i * i for i in range(m % 9) if i != 2); prod([n, m]); len(range(n, m, -3)); [1, 2, 3][n % 3]; divmod(n, m)[1]
any(n % p == 0 for p in (2, 3)); all([n > 2, m > 2]); sum([n, m, 5, 9][::-2]); GROUP * n; 'a b' if m > 9 else 'c'
"""


class Store:
    """Stores changed copies of a real winner, since tuning so many would take minutes."""

    def __init__(self, hnstune):
        self.hnstune = hnstune
        self.winner = json.loads(hnstune.sql("SELECT result FROM winners")[0][0])

    def result(self, kernel, n, m, **changes):
        return {**copy.deepcopy(self.winner), "kernel": kernel, "size": {"n": n, "m": m}, "spec": "", **changes}

    def add(self, results):
        with closing(sqlite3.connect(self.hnstune.db)) as db, db:
            trial = db.execute("SELECT * FROM trials WHERE outcome = 'ok'").fetchone()[3:]
            for result in results:
                size = ",".join(f"{name}={amount}" for name, amount in sorted(result["size"].items()))
                key = [*(result[name] for name in ("model", "driver", "kernel", "hash")), size, result["scenario"]]
                run = " ".join(key)
                if not db.execute("INSERT OR IGNORE INTO questions VALUES (?,?,?,?,?,?,?)", (run, *key)).rowcount:
                    continue
                db.execute("INSERT INTO runs VALUES (?, 'host', '', '1', 1)", (run,))
                db.execute(f"INSERT INTO trials VALUES (?, 0, ?{', ?' * len(trial)})", (run, run, *trial))
                row = (run, run, json.dumps({**result, "run": run, "sequence": 0}), result["finished"])
                db.execute("INSERT INTO winners VALUES (?, ?, 0, 1, ?, ?)", row)


def changed(plan, options="", group=4, conditions=(), defines=None):
    plan = {**copy.deepcopy(plan), "conditions": list(conditions), "local": [str(group)]}
    plan["steps"][0]["local"] = plan["local"]
    plan["programs"][0].update(options=options, size_defines=defines or {})
    return plan


def some_size(draw):
    """Of few values, so that distances are often equal."""
    return draw.choice([2 ** draw.randrange(8), draw.randrange(1, 200)])


def varied_winners(store, models):
    draw = random.Random(1)

    def plan(label):
        condition = draw.choice(["n % 2 == 0", "n % 3 == 0 and m < 99", "n <= 40", "n >= 9 and m > 3 and n < 150"])
        return changed(store.winner["plan"], f"-DWINNER={label}", draw.choice([4, 4, 300]), [condition])

    for label in range(240):
        result = store.result("varied", some_size(draw), some_size(draw), model=draw.choice(models), plan=plan(label))
        result["driver"] = draw.choice([result["driver"], "1.0", "1.0", "old"])
        result["scenario"] = draw.choice(["resident"] * 5 + ["roundtrip"])
        result["finished"] = draw.randrange(10**6)
        result["default_plan"] = changed(result["plan"], "-DDEFAULT", conditions=["n < 180"])
        result["fallbacks"] = [{"plan": plan(-label), "seconds": 1, "checked_sizes": []}] * (label % 5 == 0)
        result["plan"]["conditions"][0] += " or n == {n} and m == {m}".format(**result["size"])
        yield result


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """One real winner, and copies of it for PoCL and two imitated devices."""
    hnstune = Hnstune(tmp_path_factory.mktemp("fleet"))
    hnstune.use_runtimes(runtime("pocl"))
    hnstune.run("tune", hnstune.write_spec("out[i] = 2 * in[i];", {"GROUP": [1]}, Sizes={"n": 64, "m": 3}))
    for device, settings in (("intel", {}), ("mali", {"name": ODD + " 1.2"})):
        hnstune.use_fake(device, **settings)
        hnstune.run("tune", "--kernel", "hns-sum", "--dry-run")
    hnstune.use_runtimes(runtime("pocl"))
    hnstune.run("tune", "--kernel", "hns-sum", "--dry-run")  # `best` asks for the devices that were seen last.
    store = Store(hnstune)
    plan = store.winner["plan"]
    rules = RULES.strip().replace("\n", "; ").split("; ")
    store.add(varied_winners(store, [model for (model,) in hnstune.sql("SELECT model FROM devices ORDER BY info")]))
    store.add(
        store.result(kernel, 64, 3, plan=changed(plan, **changes), default_seconds=0)
        for kernel, changes in {
            "rules": {"defines": {f"RULE_{i}": rule for i, rule in enumerate(rules)}},
            "partial": {"defines": {"A": "9 // (n - 5)", "B": "n ** m", "C": "[1, 2][m % 3]"}},
            "sorting": {"defines": {"LEAST": "sorted([n, m])[0]"}},
            ODD: {"options": ODD + "x" * 5000},
        }.items()
    )
    return hnstune


@pytest.fixture(scope="module")
def header(fleet):
    return Client.standalone(fleet)


def many_sizes(count):
    draw = random.Random(2)
    whole = [f"n={some_size(draw)},m={some_size(draw)}" for _ in range(count)]
    return [*whole, "", "8", "m=16", "N=6, M=6", "n=64,m=3", "n=181", "n=0", "k=1", "n=1,n=2", "4,4", "x", *whole[:9]]


def agreed_levels(header, kernel, sizes, **settings):
    lines = header.look_up(kernel, sizes, **settings)
    assert list(zip(sizes, lines, strict=True)) == list(
        zip(sizes, Client(header.hnstune).look_up(kernel, sizes, **settings), strict=True)
    )
    return {line.split("\t")[0] for line in lines}


def test_lookup_agrees_with_the_library(header):
    levels = agreed_levels(header, "varied", many_sizes(1500))
    levels |= agreed_levels(header, "varied", many_sizes(300), roundtrip=1)
    assert levels == {"exact", "nearest_size", "other_driver", "default", "status 2", "status 4"}
    assert agreed_levels(header, "unknown", ["1"]) == {"status 4"}


def test_lookup_agrees_with_best(header):
    sizes = [size for size in many_sizes(12)[:18] if size]
    for size, line in zip(sizes, header.look_up("varied", sizes), strict=True):
        asking = ("best", "--kernel", "varied", "--scenario", "resident", "--size", size)
        results = header.hnstune.json(*asking, status=4 if line.startswith(("default", "status 4")) else 0)["results"]
        answers = [[r["match"], r["launch"]["entry"], r["launch"]["options"]] for r in results]
        assert answers == ([] if line == "status 4" else [line.split("\t")[:3]])


@pytest.mark.parametrize(
    ("device", "settings", "level"),
    [
        ("intel", {}, "exact"),
        ("intel", {"driver": "2.0"}, "other_driver"),
        ("mali", {"name": ODD + " 1.2"}, "exact"),
        ("mali", {"name": ODD + " 1.3"}, "other_driver"),
        ("radeon", {}, "similar_device"),
        ("adreno", {}, "similar_device"),
        ("apple", {}, "similar_device"),
        ("videocore", {}, "similar_device"),
    ],
)
def test_installed_header_agrees_with_the_library_on_other_devices(header, hnstune, device, settings, level):
    shutil.copy(header.hnstune.db, hnstune.db)
    hnstune.use_fake(device, **settings)
    assert level in agreed_levels(Client(hnstune, header.program), "varied", many_sizes(400))


def test_rules_come_out_as_in_the_library(header):
    assert agreed_levels(header, "rules", many_sizes(300)) == {"exact", "nearest_size", "status 2"}
    assert {"nearest_size", "status 4"} <= agreed_levels(header, "partial", many_sizes(300))


def test_rule_beyond_the_header_is_offered_at_the_tuned_size_alone(header):
    assert "offers a plan of sorting only at" in header.hnstune.run("export", "--format", "standalone").stderr
    tuned, other = header.look_up("sorting", ["n=64,m=3", "n=32,m=3"])
    assert ("-DLEAST=3" in tuned, other) == (True, "status 4")


def test_answers_stay_right_when_there_are_more_than_it_remembers(header):
    sizes = [f"n={n}" for n in range(1, 20000)]
    assert agreed_levels(header, "twice", sizes + sizes[::50]) >= {"exact", "nearest_size"}


def test_odd_names_and_options_stay_text(header):
    assert f"exact\ttwice\t{ODD}{'x' * 5000}\t" in header.call(ODD, "-", ".", feed="n=64,m=3\n")


@pytest.mark.parametrize(
    "compiler",
    [
        ("cc", "-std=c99", "-O2"),
        ("c++", "-std=c++11", "-xc++"),
        pytest.param(("clang", "-std=c99", "-DCL_TARGET_OPENCL_VERSION=300"), marks=needs_program("clang")),
    ],
)
def test_two_files_of_one_program_include_it_without_a_warning(header, hnstune, compiler):
    unused = hnstune.write("unused.c", '#include "hnstune_tuned.h"\n#include "hnstune_tuned.h"\n')
    main = hnstune.write(
        "main.c",
        '#include <hnstune/hnstune.h>\n#include "hnstune_tuned.h"\n'
        'int main(void) { return hnstune_tuned_parameter(NULL, "x") != NULL; }\n',
    )
    version = [] if "clang" in compiler else ["-DCL_TARGET_OPENCL_VERSION=120"]
    folders = (f"-I{header.program.parent}", f"-I{ROOT}/api/include")
    subprocess.run([*compiler, *STRICT, *version, *folders, unused, main, "-o", hnstune.folder / "a"], check=True)


def test_same_winners_give_the_same_bytes(header):
    (file,) = header.hnstune.json("export", "--format", "standalone", "--out", "again")["files"]
    assert (header.hnstune.folder / file).read_bytes() == header.program.with_name("hnstune_tuned.h").read_bytes()


def test_built_in_kernel_agrees_with_the_library(tuned):
    sizes = ["", "1", "5000", "n=123457", "k=1", 2**60]
    assert agreed_levels(Client.standalone(tuned), "hns-add", sizes) == {"exact", "nearest_size", "status 2"}


def test_installed_header_serves_the_winners_of_the_first_release(hnstune):
    shutil.copy(ROOT / "tests/fixtures/v1/hnstune.db", hnstune.db)
    header = Client.standalone(hnstune)
    hnstune.use_fake("mali")
    got, expected = (
        [line.split("\t")[:5] for line in client.look_up("saxpy", [5000, 77])]
        for client in (header, Client(hnstune))
    )
    assert (got, got[0][0]) == (expected, "exact")
