"""Lookups, exports, the library, and merging."""

import json
import shutil
import subprocess
import sys

import pytest
from conftest import BUILD, DATA, POWERLESS, ROOT, TINY_ADD, needs_data, needs_program

FIXTURES = ROOT / "tests/fixtures"
ODD_NAME = "a\"b'</h2><img src=x>*/ ??/ $(x) \\ \u00e9;--"
TABLES = ("devices", "probes", "ceilings", "runs", "questions", "trials", "winners")


def shell(hnstune, *command, **variables):
    result = subprocess.run(
        list(map(str, command)), env={**hnstune.env, **variables}, cwd=hnstune.folder, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def exported(hnstune, *options):
    return [hnstune.folder / file for file in hnstune.json("export", *options)["files"]]


def test_best_names_its_level_and_needs_no_driver(tuned):
    tuned.use_runtimes()
    assert {(r["kernel"], r["match"]) for r in tuned.json("best")["results"]} == {
        ("hns-add", "exact"),
        ("saxpy", "exact"),
    }
    (near,) = tuned.json("best", "--kernel", "saxpy", "--size", 10**6)["results"]
    assert (near["match"], near["launch"]["global"][0] * near["config"]["ITEMS"] >= 10**6) == ("nearest_size", True)
    assert tuned.json("best", "--kernel", "hns-mul", status=4)["results"][0]["match"] == "default"
    tuned.error("best", "--db", "missing.db", status=4)
    assert not (tuned.folder / "missing.db").exists()


def test_similar_device_gets_only_what_it_can_run(hnstune):
    spec = hnstune.write_spec("out[i] = 2 * in[i] + (GROUP == 4);", {"GROUP": "[4, 512]"})
    hnstune.use_fake("intel")
    hnstune.run("tune", "--spec", spec)
    for device, match, status in [("adreno", "similar_device", 0), ("apple", "default", 4)]:
        hnstune.use_fake(device)
        hnstune.run("tune", "--kernel", "hns-sum", "--dry-run")
        assert hnstune.json("best", "--spec", spec, status=status)["results"][0]["match"] == match


def test_read_only_database_serves_lookups(tuned):
    tuned.db.chmod(0o444)
    before = tuned.db.read_bytes()
    assert "exact" in shell(tuned, *POWERLESS, BUILD / "hnstune", "best")
    assert (
        shell(tuned, *POWERLESS, BUILD / "hnstune", "hns", "sum", tuned.write("a", "1\n2"), "--engine", "device")
        == "3\n"
    )
    assert tuned.db.read_bytes() == before


def test_export_is_deterministic_and_fits_its_schema(tuned):
    jsonschema = pytest.importorskip("jsonschema")
    (file,) = exported(tuned)
    tuned.run("probe")
    assert exported(tuned, "--out", "again")[0].read_bytes() == file.read_bytes()
    for path in (file, *FIXTURES.glob("v1/*.json")):
        jsonschema.validate(json.loads(path.read_text()), json.loads((ROOT / "docs/export.schema.json").read_text()))


@needs_data("schemas")
def test_t4_export_fits_the_t4_schema(tuned):
    document = json.loads(exported(tuned, "--format", "t4")[0].read_text())
    pytest.importorskip("jsonschema").validate(document, json.loads((DATA / "schemas/t4-results.json").read_text()))
    assert len(document["results"]) == tuned.trial_count()


@needs_program("make")
def test_odd_names_stay_text_in_headers_and_makefiles(hnstune):
    value = "$(x) `y`;#z*/"
    spec = hnstune.write_spec("out[i] = 2 * in[i];", {"NOTE": [value]})
    for device in ("mali", "intel"):
        hnstune.use_fake(device, name=ODD_NAME)
        hnstune.run("tune", "--spec", spec)
    headers = exported(hnstune, "--format", "header")
    assert len(set(headers)) == 2
    hnstune.write(
        "show.c",
        "int puts(const char*); int main(void) { puts(HNSTUNE_DEVICE_NAME);"
        "puts(HNSTUNE_TWICE_RESIDENT_PARAM_NOTE); return 0; }",
    )
    shell(hnstune, "cc", "-std=c99", "-Wall", "-Werror", "-include", headers[0], "show.c", "-o", "show")
    assert shell(hnstune, "./show") == f"{ODD_NAME}\n{value}\n"
    hnstune.write(
        "Makefile",
        f"include {exported(hnstune, '--format', 'flags')[0]}\n"
        "all:\n\t@printf '%s\\n' $(HNSTUNE_TWICE_RESIDENT_FLAGS)\n",
    )
    assert shell(hnstune, "make", "-s") == f"-DNOTE={value}\n"


def test_library_agrees_with_best_from_database_and_exports(tuned):
    exported(tuned)
    (best,) = tuned.json("best", "--kernel", "hns-add", "--size", 77777, "--scenario", "resident")["results"]
    for store in (tuned.db, "configs"):
        got = json.loads(shell(tuned, BUILD / "api_client", store, "hns-add", 77777, 200))
        assert (got["match"], got["options"], [got["global"]]) == (
            "nearest_size",
            best["launch"]["options"],
            best["launch"]["global"],
        )
        assert (got["work_group"], got["has_source"]) == (best["config"]["work_group"], 1)
    assert json.loads(shell(tuned, BUILD / "api_client", "configs", "xor-weights", "n=99"))["match"] == "default"
    failed = subprocess.run(
        [BUILD / "api_client", tuned.db, "unknown", "1"], env=tuned.env, capture_output=True, text=True
    )
    assert (failed.returncode, failed.stderr, "tune it first" in failed.stdout) == (4, "", True)


@pytest.mark.skipif(not (BUILD / "cmake_install.cmake").exists(), reason="no build tree to install from")
def test_installed_library_builds_the_example(tuned):
    prefix = tuned.folder / "prefix"
    exported(tuned)
    shell(tuned, "cmake", "--install", BUILD, "--prefix", prefix)
    shell(tuned, "cmake", "-S", ROOT / "examples/apps", "-B", "app", f"-DCMAKE_PREFIX_PATH={prefix}")
    shell(tuned, "cmake", "--build", "app", "--target", "hns_add")
    assert shell(tuned, "app/hns_add", "configs").startswith("right")
    flags = shell(
        tuned, "pkg-config", "--cflags", "--libs", "hnstune", PKG_CONFIG_PATH=str(next(prefix.glob("**/pkgconfig")))
    )
    shell(tuned, "cc", ROOT / "tests/api_client.c", *flags.split(), "-pthread")
    report = shell(
        tuned, prefix / "bin/hnstune", "--json", "capture", "-o", "specs", "--top", "0", "--", "app/hns_add", "configs"
    )
    assert [kernel["launches"] for kernel in json.loads(report.splitlines()[-1])["kernels"]] == [1]


def test_pyopencl_example(tuned):
    pytest.importorskip("pyopencl")
    exported(tuned)
    assert shell(tuned, sys.executable, ROOT / "examples/apps/saxpy.py", "configs").startswith("right")


def test_released_database_and_export_still_open(hnstune):
    shutil.copy(FIXTURES / "v1/hnstune.db", hnstune.db)
    (file,) = FIXTURES.glob("v1/*.json")
    (old,) = json.loads(file.read_text())["results"]
    (new,) = hnstune.json("best", "--device", "Mali", "--kernel", "saxpy")["results"]
    assert (new["match"], new["config"], new["seconds"]) == ("exact", old["config"], old["seconds"])
    assert len(hnstune.json("trials", "--device", "Mali")["trials"]) == 4
    hnstune.use_fake("mali")
    assert json.loads(shell(hnstune, BUILD / "api_client", file, "saxpy", 5000))["options"] == old["launch"]["options"]


def test_merge_is_idempotent_commutative_and_all_or_nothing(tuned):
    def contents(name):
        return [sorted(tuned.sql(f"SELECT * FROM {table}", db=tuned.folder / name), key=repr) for table in TABLES]

    shutil.copy(tuned.db, tuned.folder / "newer.db")
    (newer, _) = tuned.json("tune", *TINY_ADD, "--max-trials", 2, "--force", "--db", "newer.db")["results"]
    sources = [tuned.db, "newer.db", shutil.copy(FIXTURES / "v1/hnstune.db", tuned.folder)]
    tuned.run("merge", "--db", "a.db", *sources)
    for source in sources[::-1] + sources:
        tuned.run("merge", "--db", "b.db", source)
    assert contents("a.db") == contents("b.db")
    assert tuned.json("best", "--db", "a.db", *TINY_ADD)["results"][0]["run"] == newer["run"]
    before = contents("test.db")
    tuned.error("merge", "newer.db", tuned.write("bad.db", "junk" * 99), status=1)
    tuned.error("merge", "newer.db", "missing.db")
    assert contents("test.db") == before
