import re
from pathlib import Path

import pytest
from scripts import parameter_reference

from support.commands import write_street

ROOT = Path(__file__).resolve().parents[2]


def test_the_parameter_reference_matches_the_declarations():
    assert parameter_reference.PAGE.read_text(encoding="utf-8") == parameter_reference.page()


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    write_street(tmp_path, 20)
    (tmp_path / "video.mp4").rename(tmp_path / "walk.mp4")
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, {})
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 40 and lines[19].startswith("State.TRACKING Box(")
    assert "<h1>Corridor</h1>" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
