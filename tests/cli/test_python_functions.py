"""How Python's functions become parts of a spec: as tables, and as fingerprints."""

import functools
import itertools
import json
import random
import subprocess
import sys
import threading

import numpy as np
import pytest
from test_python import ht, package  # noqa: F401

from hnstune import tabulate  # isort: skip
from hnstune.fingerprint import fingerprint
from hnstune.space import Space
from hnstune.spec import Spec

PARAMS = {"a": range(1, 41), "b": [8, 2, 4, 0], "kind": ["x", "y z"], "unread": range(3)}
LIMIT = 1


def all_of(params):
    return [dict(zip(params, values, strict=True)) for values in itertools.product(*params.values())]


@pytest.mark.parametrize(
    "function",
    [
        lambda p: p["b"] != 0 and p["a"] % p["b"] == 0 or p.get("kind") == "x",
        lambda p: "{a}{kind}".format(**p).endswith("1y z"),
        lambda p: sum(value for value in p.copy().values() if value != p["kind"]) > 20,
        lambda p: "4" in str(p),
        lambda p: "4" in json.dumps(p),
    ],
)
def test_table_of_a_condition_agrees_with_it_and_with_the_engine(function):
    spec = Spec("table", PARAMS)
    spec.add_condition(function, "it")
    wanted = [config for config in all_of(PARAMS) if function(config)]
    assert {tuple(c[name] for name in PARAMS) for c in spec.space.configurations()} == {
        tuple(c.values()) for c in wanted
    }
    assert spec.run("tune", ["--dry-run"])["configurations"] == len(wanted)


def test_table_branches_only_on_what_is_read_and_merges_equal_branches():
    assert tabulate.conditions(lambda p: p["unread"] >= 0 and p["a"] <= 7, Space(PARAMS), "it") == ["a<=7"]


def test_condition_past_the_longest_expression_is_split():
    params = dict.fromkeys("abcd", range(13))
    chosen = set(random.Random(0).sample(list(itertools.product(*params.values())), 14000))
    spec = Spec("table", params)
    spec.add_condition(lambda p: tuple(p.values()) in chosen, "it")
    assert max(map(len, spec.conditions)) <= 1 << 16 and len(spec.conditions) > 1
    assert spec.run("tune", ["--dry-run"])["configurations"] == len(chosen)


def test_function_that_reads_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(tabulate, "MOST_CALLS", 100)
    with pytest.raises(ht.InputError, match="over 100 combinations"):
        tabulate.conditions(lambda p: p["a"] > p["b"], Space(PARAMS), "it")


def test_function_never_sees_an_excluded_configuration():
    space = Space(PARAMS)
    space.restrict("b > 0 and a % b == unread")
    table = tabulate.expression(lambda p: p["a"] // p["b"], space, "it")
    assert all(eval(table, dict(config)) == config["a"] // config["b"] for config in space.configurations())


class Judge:
    def __init__(self, limit):
        self.limit = limit

    def __call__(self, out):
        return out < self.limit


def test_fingerprint_follows_all_that_a_function_refers_to(monkeypatch):
    def closing_over(thing):
        return lambda out: thing

    def helper():
        return LIMIT

    makers = [closing_over, Judge, lambda x: Judge(x).__call__, lambda x: functools.partial(np.allclose, atol=x)]
    for make, (one, other) in itertools.product(makers, [(1, 2), (np.zeros(3), np.eye(3)[0]), ({"a"}, {"b"})]):
        assert fingerprint(make(one)) == fingerprint(make(one)) != fingerprint(make(other))
    assert fingerprint(lambda out: out < 1) != fingerprint(lambda out: out > 1)
    before = fingerprint(closing_over(helper))
    monkeypatch.setitem(globals(), "LIMIT", 2)
    assert fingerprint(closing_over(helper)) != before
    opaque = closing_over(threading.Lock())
    assert fingerprint(opaque) != fingerprint(opaque)


def test_fingerprint_is_the_same_in_another_process():
    script = """from numpy import allclose, float32, ones; from hnstune.fingerprint import fingerprint
x = ones(3), float32(2)
print(fingerprint(lambda out: allclose(out, x) and out in {"a", "b", "c"}))"""
    assert len({subprocess.check_output([sys.executable, "-c", script]) for _ in range(2)}) == 1


def test_fingerprint_follows_a_module_of_the_users_however_it_is_reached(hnstune, monkeypatch):
    def imports_within():
        import own_reference

        return own_reference.FACTOR

    def imports_what_is_installed():
        import math

        import numpy.linalg

        return numpy, math

    monkeypatch.syspath_prepend(hnstune.folder)
    hnstune.write("own_reference.py", "FACTOR = 2")
    assert fingerprint(imports_within) != fingerprint(imports_within)
    assert fingerprint(imports_what_is_installed) == fingerprint(imports_what_is_installed)
    bound = functools.partial(getattr, __import__("own_reference"))
    before = fingerprint(bound)
    hnstune.write("own_reference.py", "FACTOR = 3")
    assert fingerprint(bound) != before
