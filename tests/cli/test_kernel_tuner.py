"""Kernel Tuner's interface."""

import json

import numpy as np
import pytest
from test_python import ht, package  # noqa: F401

from hnstune.kernel_tuner import file_utils, run_kernel, tune_kernel, util  # isort: skip

ADD = """__kernel void add(__global float* c, __global const float* a, int n) {
  const int i = get_global_id(0) * tile;
  #pragma unroll loop_unroll_factor
  for (int j = 0; j < tile; ++j) if (i + j < n) c[i + j] = a[i + j] + gain;
}
"""
A = np.arange(60, dtype=np.float32)
ARGS = [np.zeros_like(A), A, np.int32(60)]
ANSWER = [A.astype(float) + 1, None, None]
ONE = {"block_size_x": [4], "tile": [1], "gain": [1], "loop_unroll_factor": [0]}


def add(changes=None, source=ADD, **options):
    usual = {"grid_div_x": ["block_size_x", "tile"], "answer": ANSWER, "quiet": True}
    return tune_kernel("add", source, 60, ARGS, {**ONE, **(changes or {})}, **{**usual, **options})


def values(results, *names):
    return sorted(tuple(result[name] for name in names) for result in results)


def write_cache(path, blocks, ending="}\n}", device="another"):
    """As Kernel Tuner writes one. The larger block is the faster, and 13 has failed."""
    head = {"device_name": device, "kernel_name": "add", "problem_size": 60, "tune_params_keys": list(ONE), "cache": {}}
    entries = [
        f'\n"{block},1,1,0": '
        + json.dumps(
            {name: listed[0] for name, listed in ONE.items()}
            | {"block_size_x": block, "time": "RuntimeFailedConfig" if block == 13 else 1e3 / block}
            | {"compile_time": 900, "verification_time": 0, "benchmark_time": 100}
        )
        for block in blocks
    ]
    path.write_text(json.dumps(head, indent="")[:-3] + ",".join(entries) + ending)
    return path


def test_brute_force_returns_each_allowed_configuration_with_times_and_metrics(hnstune, capsys):
    params = {"block_size_x": np.array([4, 8, 1 << 20]), "tile": [1, 2], "loop_unroll_factor": [0, 2]}
    restrictions = ['p["tile"] == 1 or block_size_x == 4', lambda tile, loop_unroll_factor: tile != loop_unroll_factor]
    metrics = {"GB/s": lambda p: 1 / p["time"], "twice": "2 * time"}
    results, env = add(params, restrictions=restrictions, metrics=metrics, iterations=3, objective="GB/s", quiet=False)
    assert values(results, *params) == [(4, 1, 0), (4, 1, 2), (4, 2, 0), (8, 1, 0), (8, 1, 2)]
    for result in results:
        assert len(result["times"]) == 3 and result["twice"] == pytest.approx(2 * np.mean(result["times"]))
    assert env["best_config"] == min(results, key=lambda result: result["time"]) and env["device_name"]
    assert util.get_config_string(env["best_config"], [*ONE, "time"], {"time": "ms"}) in capsys.readouterr().out
    assert ht.best("add").config == env["hnstune"]["winner"]
    file_utils.store_output_file("out/t4", results, {**ONE, **params})
    assert hnstune.json("replay", "out/t4.json")["fraction_of_optimum"] == 1
    file_utils.store_metadata_file("about")
    assert env["device_name"].strip() in (hnstune.folder / "about.json").read_text()
    assert not list((hnstune.folder / "tmp").iterdir())


def test_failed_configurations_are_marked_and_never_best():
    params = {"wide": [4, 1 << 20], "gain": [2, "1 +", 1]}
    source = ADD.replace("add(", "add(\n#if 1\n#endif\n")
    with pytest.warns(ht.TuningWarning, match="wrong result"):
        results, env = add(params, source, block_size_names=["wide"], grid_div_x=None)
    marks = {(result["wide"], result["gain"]): type(result.get("__error__")) for result in results}
    assert marks == {
        **{(4, 2): util.RuntimeFailedConfig, (4, "1 +"): util.CompilationFailedConfig, (4, 1): type(None)},
        **{(1 << 20, gain): util.InvalidConfig for gain in params["gain"]},
    }
    assert env["best_config"]["gain"] == 1 and json.dumps([results, env])
    with pytest.raises(RuntimeError, match="No configuration"):
        add({"gain": [1.01]}, cache="mended")
    assert add({"gain": [1.01]}, cache="mended", atol=0.02)[1]["best_config"]["gain"] == 1.01


def test_verify_gets_the_answer_the_outputs_and_the_tolerance():
    def verify(answer, outputs, atol=None):
        return outputs[1:] == [None, None] and abs(outputs[0].sum() - answer[0]) < atol

    with pytest.warns(ht.TuningWarning, match="verify function rejects"):
        _, env = add({"gain": [1, 2]}, answer=[A.sum() + 120.25, None, None], verify=verify, atol=0.5)
    assert env["best_config"]["gain"] == 2


def test_without_an_answer_differing_outputs_are_timed_but_no_winner_is_stored(hnstune):
    with pytest.warns(ht.TuningWarning, match="No output is checked"):
        results, env = add({"gain": [1, 2]}, answer=None)
    assert values(results, "gain") == [(1,), (2,)] and all(result["time"] > 0 for result in results)
    assert env["hnstune"]["checked"] == "nothing" and hnstune.sql("SELECT * FROM winners") == []
    assert "weaker" in add({"tile": [1, 2]}, answer=None)[1]["hnstune"]["checked"]


def test_parameter_may_have_the_name_of_a_keyword():
    results, _ = add({"read_only": [1]}, ADD.replace("gain", "read_only"))
    assert results[0]["time"] > 0


def test_generator_and_other_functions_see_only_allowed_configurations():
    def generate(params):
        assert params["tile"] != 3
        return ADD.replace("tile", str(params["tile"]))

    defines = {"gain": "(tile - step)", "step": lambda p: p["tile"] - 1, "loop_unroll_factor": 2}
    params = {**ONE, "tile": [3, 1, 2], "gain": [7]}
    options = {"grid_div_x": lambda p: 4 * p["tile"], "restrictions": lambda p: p["tile"] < 3, "answer": ANSWER}
    results, _ = tune_kernel("add", generate, lambda p: (60, 1), ARGS, params, defines=defines, quiet=True, **options)
    assert values(results, "tile") == [(1,), (2,)] and not any("__error__" in result for result in results)


def test_run_kernel_returns_all_arguments_in_their_memory_order(hnstune):
    source = """__kernel void mark(__global int* out, __global const int* in, int n) {
      const int i = get_global_id(1) * n + get_global_id(0);
      out[i] = in[i] + 10 * i + 1000 * grid_size_y * block_size_z;
    }"""
    given = [np.zeros((2, 4), np.int32, order="F"), np.ones(16, np.int32)[::2], np.int32(2)]
    out, same, n = run_kernel(
        "mark", hnstune.write("mark.cl", source), (2, "rows * 2"), given, {"block_size_x": 2, "rows": 2}
    )
    assert np.array_equal(out, 4001 + 10 * np.arange(8).reshape(4, 2).T) and not given[0].any()
    assert same.tolist() == [1] * 8 and not np.shares_memory(same, given[1]) and n == 2


def test_search_goes_on_from_an_open_cache_and_closes_it(hnstune):
    cache = write_cache(hnstune.folder / "cache.json", [4, 13, 64], ',\n"8,1,1,0": {"bl', ht.probe()[0]["name"])
    results, env = add({"block_size_x": [4, 8, 13]}, cache="cache", metrics={"twice": "2 * time"})
    by_block = {result["block_size_x"]: result for result in results}
    assert by_block[4]["twice"] == 500 and isinstance(by_block[13]["__error__"], util.RuntimeFailedConfig)
    assert env["best_config"] is by_block[8] and len(results) == 3 and hnstune.trial_count() == 0
    assert list(json.loads(cache.read_text())["cache"]) == [f"{block},1,1,0" for block in (4, 13, 64, 8)]
    assert cache.read_text().endswith("}}\n}")
    assert add({"block_size_x": [4, 8, 13]}, cache=cache)[1]["best_config"]["times"] == by_block[8]["times"]
    with pytest.raises(ValueError, match="device_name 'another'"):
        add(cache=write_cache(cache, [4]))


def test_what_was_cached_without_an_answer_is_checked_once_there_is_one():
    with pytest.warns(ht.TuningWarning):
        add({"gain": [2, 1]}, answer=None, cache="c.json")
    with pytest.warns(ht.TuningWarning, match="wrong result"):
        results, _ = add({"gain": [2, 1]}, cache="c.json")
    assert [result["gain"] for result in results if "__error__" not in result] == [1]


def test_cached_time_that_is_no_number_never_wins(hnstune):
    cache = write_cache(hnstune.folder / "c.json", [4, 8])
    stored = json.loads(cache.read_text())
    stored["cache"]["4,1,1,0"]["time"] = float("nan")
    cache.write_text(json.dumps(stored | {"problem_size": 60.0}))
    assert add({"block_size_x": [4, 8]}, cache=cache, simulation_mode=True)[1]["best_config"]["block_size_x"] == 8


def test_cache_holds_each_trial_as_soon_as_it_ends(hnstune):
    def stop_at_second(result):
        if (hnstune.folder / "new.json").exists():
            seen.append((hnstune.folder / "new.json").read_text())
            raise KeyboardInterrupt
        return 0

    seen = []
    with pytest.raises(KeyboardInterrupt):
        add({"block_size_x": [4, 8]}, cache="new.json", metrics={"stop": stop_at_second})
    assert json.loads(seen[0][:-1] + "}}") == json.loads((hnstune.folder / "new.json").read_text())
    assert '"4,1,1,0"' in seen[0]


@pytest.mark.parametrize(
    ("strategy", "options", "count"),
    [
        (None, None, 30),
        ("random_sample", None, 3),
        ("random_sample", {"fraction": 0.5}, 15),
        ("bayes_opt", {"max_fevals": 7}, 7),
        ("brute_force", {"time_limit": 4.5}, 5),
    ],
)
def test_simulation_spends_its_budget_on_a_cache_without_a_device(hnstune, monkeypatch, strategy, options, count):
    monkeypatch.setenv("OCL_ICD_VENDORS", str(hnstune.folder / "tmp"))
    call = {"cache": write_cache(hnstune.folder / "c.json", range(1, 31)), "simulation_mode": True}
    results, env = add({"block_size_x": range(1, 31)}, strategy=strategy, strategy_options=options, **call)
    assert len(results) == count and env["device_name"] == "another"
    assert env["best_config"]["block_size_x"] == max(r["block_size_x"] for r in results if "__error__" not in r)
    with pytest.raises(ValueError, match="lacks"):
        add({"block_size_x": [31]}, **call)


def test_optimiser_starts_at_x0_and_stops_at_max_fevals():
    options = {"max_fevals": 2, "x0": [8, 1, 1, 0]}
    results, _ = add({"block_size_x": [1, 2, 4, 8]}, strategy="genetic_algorithm", strategy_options=options, seed=1)
    assert len(results) == 2 and results[0]["block_size_x"] == 8


@pytest.mark.parametrize(
    ("options", "name"),
    [
        *(({name: ["given"]}, name) for name in ("observers", "smem_args", "cmem_args", "texmem_args", "parallel")),
        ({"lang": "CUDA"}, "CUDA"),
        ({"source": "__global__ void add() {}"}, "not OpenCL"),
        ({"strategy": "nsga2"}, "nsga2"),
        ({"strategy": "pso", "strategy_options": {"popsize": 3}}, "popsize"),
        ({"objectives": {"time": False, "gain": True}}, "objectives"),
        ({"changes": {"nvml_pwr_limit": [100]}}, "nvml_pwr_limit"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(options, name):
    with pytest.raises(ht.UnsupportedError, match=name):
        add(**options)
