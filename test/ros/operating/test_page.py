"""The phone page in Chromium, and its server's guards, against the real graph."""

import http.client
import json
import socket
import time
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from harness.browser import CHROMIUM, PHONE, chromium
from harness.footage import SIZE
from harness.probe import frozen
from harness.scene import BOX

from heel.arbiter import person_store
from heel.errors import InputError
from heel_ros import topics
from heel_ros.graph.description import describe
from heel_ros.web import link
from heel_ros.web.server import MAX_ORDER_BYTES

NOTE_ALERTS = """
window.alerts = { vibrations: 0, notes: [] };
navigator.vibrate = () => ++alerts.vibrations;
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (at) {
  alerts.notes.push(this.frequency.value);
  start.call(this, at);
};
"""
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs chromium on PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, site):
    with closing(browser.new_context(**PHONE)) as context:
        page, errors, requests = context.new_page(), [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(urlsplit(request.url).netloc))
        page.add_init_script(NOTE_ALERTS)
        page.goto(site.link)
        site.until(lambda: page.get_attribute("#picture", "data-stamp"), "a picture")
        yield page
        assert not errors
        assert set(requests) == {urlsplit(site.link).netloc}


def says(site, page, element, text):
    site.until(lambda: text in page.text_content(element), f"{text!r} in {element}")


def press(site, page, label):
    site.until(lambda: page.text_content("#go") == label and page.is_enabled("#go"), label)
    page.tap("#go")


def tap(page, x, y):
    scale = page.locator("#picture").bounding_box()["width"] / SIZE[0]
    page.tap("#picture", position={"x": x * scale, "y": y * scale})


def ask(site, method, path, body=None, key=None, **headers):
    """The status and body of the answer."""
    address = urlsplit(site.link)
    query = address.query if key is None else f"key={key}"
    with closing(http.client.HTTPConnection(address.netloc, timeout=60)) as connection:
        headers = {"Content-Type": "application/json"} | headers
        connection.request(method, f"{path}?{query}", body, headers)
        response = connection.getresponse()
        return response.status, response.read()


def test_a_walk_with_one_thumb(site, page):
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    tap(page, BOX.cx, BOX.cy)
    says(site, page, "#reason", "the chosen person is in view")
    tap(page, 20, 20)
    says(site, page, "#notice", "nobody is at")
    assert site.targets[-1].state == "tracking" and not site.status.enabled

    press(site, page, "Follow")
    says(site, page, "#headline", "Following")
    assert 2 < float(page.text_content("#range").removesuffix(" m")) < 3
    press(site, page, "Pause")
    assert site.stays_still()
    press(site, page, "Follow")
    site.in_mode("following")

    site.man = False
    says(site, page, "#headline", "Lost")
    site.until(lambda: page.evaluate("alerts.notes.includes(880) && alerts.vibrations"), "an alert")
    page.evaluate("document.querySelector('main').scrollTop = 1000")
    stop = page.locator("#stop").bounding_box()
    assert stop["y"] + stop["height"] <= 640 and min(stop["width"], stop["height"]) > 70
    page.tap("#stop")
    says(site, page, "#headline", "Stopped")
    assert site.status.mode == "latched"
    press(site, page, "Release")
    says(site, page, "#headline", "Paused")
    assert site.stays_still()


def test_people_are_saved_picked_and_deleted_and_names_stay_text(site, page):
    assert site.choose(site.frame).success
    site.play(site.frame, 5)
    markup = "<img src=x onerror=alert(1)>"
    page.locator("#name").press_sequentially("Ada L")
    page.press("#name", "Enter")
    says(site, page, "#notice", "remembered Ada_L")
    says(site, page, "#people", "Ada_L")
    copy = person_store.remember("copy", person_store.recall("Ada_L"))
    copy.rename(copy.with_name(f"{markup}.npz"))
    page.reload()
    says(site, page, "#people", markup)
    assert not page.locator("img").count()

    page.tap("#forget")
    site.until(lambda: site.targets[-1].state == "idle")
    row = page.locator("li", has_text="Ada_L")
    row.get_by_text("Ada_L").tap()
    site.until(lambda: site.targets[-1].state == "tracking")
    assert "Ada_L\n" in site.command("people")[1]
    row.get_by_text("Delete").dblclick()
    site.until(lambda: not row.count())
    assert "Ada_L" not in person_store.names()


def test_it_shows_a_dead_link_which_does_not_delay_the_robot_and_reconnects(site, page):
    press(site, page, "Follow")
    site.in_mode("following")
    with frozen(site.up.nodes()["web"]):
        says(site, page, "#headline", "No link")
        assert site.play(site.frame, 3).mode == "following"
    says(site, page, "#headline", "Following")


def test_an_order_from_before_a_stop_or_from_long_ago_is_refused(site, page):
    def follow(**fields):
        body = json.dumps({"order": "follow", "seen": page.evaluate("state.seen")} | fields)
        return json.loads(ask(site, "POST", "/order", body)[1])

    assert site.choose(site.frame).success
    stops = site.play(site.frame, 2).stops
    assert "too late" in follow(seen=-5, stops=stops)["message"]
    site.call(topics.DISABLE)
    site.wait(lambda: page.evaluate("state?.stops") == stops + 1)
    assert "overrules" in follow(stops=stops)["message"]
    assert site.stays_still()


def test_a_request_that_breaks_a_rule_changes_nothing(site):
    stop, before = '{"order": "stop"}', site.status.stops
    for path in "/", "/page.js", "/page.css", "/people", "/live", "/missing":
        assert ask(site, "GET", path, key="")[0] == 403
    assert ask(site, "GET", "/live", Origin="http://127.0.0.1:1", **UPGRADE)[0] == 403
    for expected, body, more in (
        (403, stop, {"key": ""}),
        (403, stop, {"key": "%C3%A9" * 22}),
        (403, stop, {"Origin": "http://127.0.0.1:1"}),
        (403, stop, {"Origin": "null"}),
        (415, stop, {"Content-Type": "text/plain"}),
        (413, stop + " " * MAX_ORDER_BYTES, {}),
        (400, stop[:-1], {}),
        (400, b"\xff", {}),
        (400, "[" * 1000, {}),
        (400, '["stop"]', {}),
        (400, '{"order": "stop", "speed": 9}', {}),
        (400, '{"order": "drive", "seen": 1, "stops": 1}', {}),
        (400, '{"order": "tap", "seen": 1, "stops": 1, "x": NaN, "y": 0}', {}),
        (400, '{"order": "save", "seen": 1, "stops": 1, "name": "../x"}', {}),
    ):
        assert ask(site, "POST", "/order", body, **more)[0] == expected, (body, more)
    assert (site.play(site.frame, 2).mode, site.status.stops) == ("disabled", before)
    assert ask(site, "POST", "/order", stop)[0] == 200
    site.in_mode("latched")
    assert "Traceback" not in site.up.output


def test_nothing_is_encoded_for_nobody_or_for_a_viewer_that_does_not_ask(site):
    def health():
        site.health.pop("web", None)
        site.until(lambda: "web" in site.health)
        return site.health["web"]

    site.until(lambda: health()["viewers"] == "0")
    encoded, address = health()["encoded"], urlsplit(site.link)
    with socket.create_connection((address.hostname, address.port)) as silent:
        lines = [f"GET /live?{address.query} HTTP/1.1", f"Host: {address.netloc}"]
        lines += [f"{name}: {value}" for name, value in UPGRADE.items()]
        silent.sendall("\r\n".join([*lines, "", ""]).encode())
        assert b" 101 " in silent.recv(1000)
        began = time.monotonic()
        site.until(lambda: time.monotonic() - began > 1)
        assert health()["encoded"] == encoded


def test_it_is_off_unless_it_is_asked_for():
    assert "web" not in [node.executable for node in describe({})]


def test_a_key_is_random_private_and_kept(tmp_path):
    key = link.load_key(tmp_path / "a")
    assert link.load_key(tmp_path / "a") == key != link.load_key(tmp_path / "b")
    assert (tmp_path / "a").stat().st_mode & 0o077 == 0
    (tmp_path / "a").write_text("1234")
    with pytest.raises(InputError, match="must hold a key"):
        link.load_key(tmp_path / "a")


def test_a_port_in_use_gets_one_line():
    with link.listen("127.0.0.1", 0) as taken, pytest.raises(InputError, match="already in use"):
        link.listen(*taken.getsockname())
