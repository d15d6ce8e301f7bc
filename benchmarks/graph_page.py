"""The phone page in Chromium on loopback: how soon Stop acts, and how old the picture is."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from harness.browser import CHROMIUM, PHONE, chromium
from harness.probe import LOCAL_PAGE, printed_link
from harness.scene import scene

from benchmarks.bench import Bench
from benchmarks.graph_faults import drive, not_measured, stopped_after
from benchmarks.graph_live import DEFAULT_GRAPH, Live, cpu_sec, pss_mb
from benchmarks.tables import Cell, Figure, Table
from heel_ros import topics

STOP_SEC, PICTURE_SEC = 0.2, 0.3
_TITLE = "The phone page"

# At each of the screen's frames, the age of the picture that is on it.
_NOTE_AGES = """() => {
  window.ages = [];
  window.stamps = new Set();
  (function note() {
    const stamp = document.getElementById("picture").dataset.stamp;
    ages.push(Date.now() / 1000 - stamp);
    stamps.add(stamp);
    requestAnimationFrame(note);
  })();
}"""


def run(bench: Bench) -> Iterator[Table]:
    if not CHROMIUM:
        yield not_measured(_TITLE, "needs chromium on PATH")
        return
    seconds, stops = (2, 3) if bench.quick else (15, 20)
    with chromium() as browser, Live(partial(scene, size=(960, 540))) as live:
        up = live.heel(*DEFAULT_GRAPH, *LOCAL_PAGE)
        link = printed_link(live, up)
        live.wait(lambda: live.moving, "motion")
        node = [up.nodes()["web"]]

        def cores() -> float:
            used_sec = cpu_sec(node)
            live.pause(seconds)
            return (cpu_sec(node) - used_sec) / seconds

        idle_cores = cores()
        page = browser.new_context(**PHONE).new_page()
        page.goto(link)
        live.wait(lambda: page.get_attribute("#picture", "data-stamp"), "a picture")
        live.pause(1)
        page.evaluate(_NOTE_AGES)
        busy_cores = cores()
        ages_sec, pictures = page.evaluate("[ages, stamps.size]")
        delays_sec = [_time_stop(live, page) for _ in range(stops)]
        memory_mb = pss_mb(node)

    def spread(name: str, values: list[float], limit_sec: float) -> list[Cell]:
        worst = Figure(max(values), ".3f", "<", limit_sec)
        return [name, Figure(float(np.median(values))), worst]

    rows = [
        spread("from a touch on Stop to a zero command", delays_sec, STOP_SEC),
        spread("age of the picture on the screen", ages_sec, PICTURE_SEC),
    ]
    note = (
        f"A 960×540 camera at 30 Hz, {stops} stops from over 0.3 m/s, and {seconds} s of pictures "
        f"at {pictures / seconds:.1f} a second. The page's node takes {memory_mb:.0f} MB, and "
        f"{idle_cores:.2f} of a core with no viewer and {busy_cores:.2f} with one."
    )
    yield Table(_TITLE, ["", "median (s)", "worst (s)"], rows, note)


def _time_stop(live: Live, page: Any) -> float:
    area = page.locator("#stop").bounding_box()
    live.call(topics.RELEASE)
    drive(live)
    began = time.time()
    page.touchscreen.tap(area["x"] + area["width"] / 2, area["y"] + area["height"] / 2)
    live.wait(lambda: live.status.mode == "latched", "the stop")
    live.pause(0.1)
    # An earlier zero with another cause must not count.
    latched = next(at for at, status in live.statuses if at > began and status.mode == "latched")
    return max(stopped_after(live, began), latched - began)
