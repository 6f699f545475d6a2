"""The manual against the product. Its Python examples run as doctests."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_api_reference_is_current():
    pytest.importorskip("torch_geometric")
    built = runpy.run_path(str(ROOT / "docs/build_api.py"))["page"]()
    assert (ROOT / "docs/api.md").read_text() == built, "run python docs/build_api.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_tests_named_for_the_papers_exist():
    code = "".join(path.read_text() for path in ROOT.glob("tests/**/*.py"))
    known = {*re.findall(r"def (test_\w+)", code), *(p.name for p in ROOT.glob("tests/**/*.py"))}
    named = re.findall(r"`(test_[\w.]+)`", (ROOT / "docs/papers.md").read_text())
    assert len(named) > 40
    assert not set(named) - known


def test_the_readme_shows_what_the_first_command_prints(cli):
    block = re.search(r"```console\n\$ tellapart (.*)\n([^`]*)```", PAGES[0].read_text())
    shown = " ".join(block[2].replace("...", "").split())
    assert " ".join(cli(*shlex.split(block[1])).out.split()).startswith(shown)
