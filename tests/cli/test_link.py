"""--link, on which a calling program hears of the work and judges outputs."""

import json
import socket

import numpy as np


def converse(hnstune, *arguments, judge=None):
    """Returns the events, and the ended process with what it printed. A judge that answers None hangs up."""
    near, far = socket.socketpair()
    with far:
        process = hnstune.start("--json", "--link", far.fileno(), *arguments, pass_fds=[far.fileno()])
    events = []
    with near, near.makefile() as lines:
        for line in lines:
            events.append(event := json.loads(line))
            if event["event"] == "check":
                if (answer := judge(event)) is None:
                    break
                near.sendall(json.dumps(answer).encode() + b"\n")
    return events, process, *process.communicate()


def is_doubled(event):
    right = np.array_equal(np.fromfile(event["outputs"]["out"], np.int32), 2 * np.arange(event["size"]["n"]))
    return {"fault": "" if right else "not doubled"}


def checked_spec(hnstune):
    return hnstune.write_spec("out[i] = FACTOR * in[i];", {"FACTOR": [3, 2]}, reference=None, Checker="doubled")


def test_checker_judges_every_candidate_and_the_default_too(hnstune):
    events, process, out, err = converse(hnstune, "tune", checked_spec(hnstune), "--samples", 11, judge=is_doubled)
    (result,) = json.loads(out)["results"]
    assert (process.returncode, err, result["config"], result["weak_check"]) == (0, "", {"FACTOR": 2}, False)
    trials = [event["trial"] for event in events if event["event"] == "trial"]
    assert [(t["outcome"], t["cause"], len(t["samples"])) for t in trials] == [
        ("wrong", "not doubled", 0),
        ("ok", "", 11),
    ]
    assert any("gave a wrong result" in event["text"] for event in events if event["event"] == "warning")
    assert hnstune.json("verify", status=1)["results"][0]["status"] == "stale"


def test_checker_that_is_absent_or_fails_blames_no_candidate(hnstune):
    spec = checked_spec(hnstune)
    assert "has a Checker" in hnstune.error("tune", spec)
    assert "open socket" in hnstune.error("--link", 0, "tune", spec)
    assert converse(hnstune, "tune", spec, judge=lambda _: None)[1].returncode == 141
    _, process, _, err = converse(hnstune, "tune", spec, judge=lambda _: {"ok": True})
    assert (process.returncode, "must be one line" in err, hnstune.trial_count()) == (2, True, 0)
