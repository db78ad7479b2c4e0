"""The report, as a browser lays it out."""

import html
import json
import re

from conftest import needs_program, runtime
from test_delivery import ODD_NAME, shell

# Chromium's window has a least width, so the page is laid out in frames.
FRAMES = """<iframe width="{wide}" srcdoc="{page}"></iframe><iframe width="{narrow}" srcdoc="{page}"></iframe>
<script>onload = () => document.title = JSON.stringify([frames[0], frames[1]].map(({{document: d, innerWidth}}) => ({{
  images: d.images.length,
  overflow: d.documentElement.scrollWidth > innerWidth,
  first: [...d.querySelector('section').querySelectorAll('th, figcaption')].map(e => e.textContent),
  sizes: [...d.querySelectorAll('#summary td[data-title=Size]')].map(e => e.textContent),
  drawn: [...d.querySelectorAll('figure')].filter(e => e.offsetHeight > 30).map(e => e.firstChild.textContent).join(),
}})))</script>"""


def laid_out(hnstune, page):
    frames = hnstune.write("frames.html", FRAMES.format(page=html.escape(page), wide=1400, narrow=360))
    offline = ("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND")
    browser = ("chromium", "--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={hnstune.folder}/browser")
    dom = shell(hnstune, *browser, *offline, "--dump-dom", frames.as_uri())
    return json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1]))


@needs_program("chromium")
def test_report_renders_offline_in_a_wide_and_a_narrow_browser(tuned):
    parameters = {"GROUP": "[2, 4, 8, 16]", "A": "[0, 1]"}
    spec = tuned.write_spec("out[i] = 2 * in[i] + (GROUP == 2);", parameters, GlobalSize={"X": "n + 0 * A"})
    tuned.run("tune", spec, "--size", 10240, "--size", 96, "--size", 2048)
    tuned.use_fake("mali", name=ODD_NAME)
    tuned.run("tune", spec, "--size", 96)
    page = (tuned.folder / tuned.run("report").stdout.strip()).read_text()
    assert not re.search(r"<script|https?:|url\(", page)
    assert "out[0] is 1, not 0" in page
    assert "&#60;img src=x&#62;" in page
    for seen in laid_out(tuned, page):
        assert (seen["images"], seen["overflow"]) == (0, False)
        assert {"Kernel", "Winner", "Rate", "Speed-up", "Share of ceiling", "Warning", "Roofline"} <= set(seen["first"])
        assert "n=96 n=2048 n=10240" in " ".join(seen["sizes"])
        for caption in (
            "rate against size",
            "The search",
            "parameter's effect",
            "(rows) against",
            "Winners",
            "Latency",
        ):
            assert caption in seen["drawn"]


def test_report_draws_no_chart_for_which_there_is_too_little(hnstune):
    hnstune.use_runtimes(runtime("pocl"))
    hnstune.run("tune", hnstune.write_spec("out[i] = 2 * in[i];", {"GROUP": "[4]"}))
    page = (hnstune.folder / hnstune.run("report").stdout.strip()).read_text()
    assert "GROUP=4" in page
    assert not re.search(r'<svg|class="heat"|class="effects"|id="across"', page)


def test_result_that_counts_no_operation_is_left_out_of_the_charts(tuned):
    spec = tuned.write_spec("out[i] = 2 * in[i];", {"GROUP": "[1, 2, 4, 8, 16, 32]"}, Operations=0, Bytes="8 * n")
    tuned.run("tune", spec, "--size", 64, "--size", 128, "--size", 256)
    page = (tuned.folder / tuned.run("report").stdout.strip()).read_text()
    assert "twice, resident, n=256" in page
    assert not re.search(r"\b(nan|inf)\b|twice, resident: rate against", page)
