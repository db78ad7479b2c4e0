"""What the probe reports and measures."""

import re
import subprocess

import pytest
from conftest import BUILD, POWERLESS, needs_program, runtime
from test_runtimes import KERNELS


@needs_program("clinfo")
def test_properties_agree_with_clinfo(hnstune):
    hnstune.use_runtimes(runtime("pocl"))
    raw = subprocess.run(["clinfo", "--raw"], env=hnstune.env, capture_output=True, text=True, check=True).stdout
    theirs = dict(re.findall(r"^(?:\[\w+/0\])? +(CL_\w+) *(.*?) *$", raw, re.MULTILINE))
    (device,) = hnstune.json("probe")["devices"]
    compared = 0
    for name, value in device["properties"].items():
        # clinfo spells enumerations and bit fields out, and PoCL's memory sizes follow what is free.
        if (
            name not in theirs
            or (theirs[name].startswith("CL_") and not isinstance(value, bool))
            or name.endswith(("GLOBAL_MEM_SIZE", "ALLOC_SIZE"))
        ):
            continue
        if isinstance(value, bool):
            assert theirs[name] == ("CL_TRUE" if value else "CL_FALSE"), name
        elif isinstance(value, int):
            assert int(theirs[name] or "0", 0) == value, name
        else:
            assert theirs[name].split() == (" ".join(map(str, value)) if isinstance(value, list) else value).split(), (
                name
            )
        compared += 1
    assert compared > 80
    spelled = {name: bits for name, bits in device["decoded"].items() if theirs.get(name, "").startswith("CL_")}
    del spelled["CL_DEVICE_DOUBLE_FP_CONFIG"]  # clinfo passes over its last bit.
    assert spelled == {name: re.findall(r"CL_\w+", theirs[name]) for name in spelled}
    assert {"CL_DEVICE_TYPE", "CL_DEVICE_SINGLE_FP_CONFIG", "CL_DEVICE_LOCAL_MEM_TYPE"} <= set(spelled)


def test_probe_measures_and_advises(hnstune):
    (device,) = hnstune.json("probe", "--device", 0, "--measure")["devices"]
    assert sorted(device["kernels"]) == sorted(KERNELS)
    assert all(kernel["CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"] > 0 for kernel in device["kernels"].values())
    assert set(device["memory_flags"].values()) == {"ok"}
    assert device["buffer_flags"]["use_host_ptr"].startswith("CL_MEM_USE_HOST_PTR")
    measured = device["measured"]
    assert set(measured["bandwidth"]) == {"long", "long2", "long4", "long8", "long16"}
    assert set(measured["peaks"]) >= {"fp32", "fp64", "int32", "int64"}
    assert bool(measured["matrix_peaks"]) == (device["units"].get("mma") == "ok")
    figures = {name: measured[name] for name in ("stream", "local_bandwidth", "image_bandwidth", "local_atomics")}
    for group in ("bandwidth", "peaks", "matrix_peaks", "popcounts", "latency_curve", "cache_curve"):
        figures |= {f"{group}.{name}": figure for name, figure in dict(measured[group]).items()}
    assert all(figure > 0 and 0 <= measured["spread"][path] < 1 for path, figure in figures.items())
    assert measured["warp"] in (4, 8, 16, 32, 64)
    assert measured["caches"][0]["latency"] < measured["latency_curve"][-1][1]
    assert measured["transfers"]["plain"]["verdict"] == "copied"
    text = hnstune.run("probe", "--device", 0, "--brief").stdout
    assert all(words in text for words in ("Advice:", "fp64", "L1 cache", "CL_MEM_ALLOC_HOST_PTR"))


def test_microbenchmarks_that_compute_nothing_give_no_figure(hnstune):
    hnstune.use_fake("intel", fault="skip")
    done = hnstune.run("--json", "probe", "--measure", status=1)
    assert all(
        f"The suite '{suite}' could not be measured" in done.stderr for suite in ("memory", "peaks", "popcounts")
    )
    assert "gave a wrong result" in done.stderr
    assert "fp32" not in done.stdout


def test_platforms_without_a_device_are_listed(hnstune):
    hnstune.use_runtimes(runtime("pocl"), runtime("rusticl"), "libmissing.so")
    found = hnstune.json("probe", "--brief")
    assert [device["platform"] for device in found["devices"]] == ["Portable Computing Language"]
    idle = {platform["library"]: platform["name"] for platform in found["platforms_without_device"]}
    assert idle == {runtime("rusticl"): "rusticl", "libmissing.so": ""}
    assert re.search(r"Without a device:\n.*rusticl.*\n.*libmissing", hnstune.run("probe", "--brief").stdout)


@pytest.mark.parametrize("in_folder", [False, True])
def test_runtime_that_only_the_variable_names_is_found(hnstune, in_folder):
    hnstune.use_fake("mali")
    fake = {name: value for name, value in hnstune.env.items() if name.startswith("FAKE_")}
    hnstune.use_runtimes(*[runtime("pocl")] * in_folder, OCL_ICD_FILENAMES=str(BUILD / "libfake_icd.so"), **fake)
    names = [device["name"] for device in hnstune.json("probe", "--brief")["devices"]]
    assert (names[0], len(names)) == ("Mali-G71", 1 + in_folder)


def test_probe_prints_with_a_read_only_database(tuned):
    tuned.db.chmod(0o444)
    before = tuned.db.read_bytes()
    command = [*POWERLESS, BUILD / "hnstune", "probe", "--brief"]
    done = subprocess.run(command, env=tuned.env, capture_output=True, text=True, check=True)
    assert "Device 0" in done.stdout
    assert "a + b stream" in done.stdout
    assert "not stored" in done.stderr
    assert tuned.db.read_bytes() == before


def test_peaks_keep_to_a_kernels_limit_on_work_groups(hnstune):
    """The fake driver aborts beyond it."""
    hnstune.use_fake("intel", kernel_limit=16)
    hnstune.measure_ceilings_on_need()
    spec = hnstune.write_good_spec(Bytes=0, Arithmetic={"int32": "n"})
    assert hnstune.json("tune", spec)["results"][0]["ceiling"] == "int32 peak"
