import pytest
from axe_playwright_python.sync_playwright import Axe
from links import faults
from playwright.sync_api import sync_playwright
from support import SMALL, chambers, lay_out, write_chamber

CELLS = (
    "# Small $x^2$ <script>alert(1)</script> "
    "![far](https://example.org/a.png) ![near](images/a.svg) [again](hw.ipynb)",
    "+/1 2 3 ⍝ a <b>sum</b>",
    "]math\nP(A | B)\nE[X]",
    "]lab bayes",
    "•plot 1 4 9",
    *SMALL[1:],
    "]exercise last\nkind: number\nask: ?\nanswer: 777123\nsolution: A worked quagga.",
    "mean 1 2",
    "]progress",
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("site")
    lay_out(
        write_chamber(root / "week1", *CELLS), {"images/a.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>'}
    )
    write_chamber(root / "week2", "# Not yet")
    weeks = '[[chambers]]\npath = "week1"\n[[chambers]]\npath = "week2"\nopens = "2999-01-01"'
    lay_out(root, {"course.toml": f'format = 1\ntitle = "Chance"\n{weeks}'})
    chambers("site", root, "--out", root / "site")
    return root / "site"


def test_a_page_shows_cells_run_and_questions_with_hints(site):
    page = (site / "week1/hw.html").read_text(encoding="utf-8")
    for shown in (
        '<pre class="value">6</pre>',
        "<msup>",
        "Half?",
        "Harder.",
        "chambers-still",
        "chambers fetch",
    ):
        assert shown in page
    assert page.count("data:image/svg+xml") == 2 and "once you have answered" in page
    assert "<script" not in page and "<b>sum" not in page


def test_it_holds_no_answer_and_no_chamber_that_has_not_opened(site):
    everything = b"".join(file.read_bytes() for file in site.rglob("*.*") if file.suffix != ".woff2")
    for secret in (b"777123", b"quagga", b"7779", b"marker's guide", b"Upside down", b"week2", b"Not yet"):
        assert secret not in everything


def test_every_link_leads_somewhere_and_nothing_loads_from_elsewhere(site, tmp_path):
    assert list(faults(site)) == []
    lay_out(tmp_path, {"a.html": r'<a href="b.html">\frac</a><img src="https://example.org/c.png">'})
    assert len(list(faults(tmp_path))) == 3


def test_it_is_not_written_into_a_chamber(site):
    assert (
        "inside a chamber" in chambers("site", "00_primer", "--out", site.parent / "week1/x", ok=False).stderr
    )


@pytest.mark.browser
@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone_offline_with_its_font_and_is_accessible(site, chromium_path, scheme):
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium_path) as browser,
    ):
        page = browser.new_page(viewport={"width": 360, "height": 700}, color_scheme=scheme, offline=True)
        for name in ("index.html", "week1/hw.html"):
            page.goto((site / name).as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") == 360
            assert [found["id"] for found in Axe().run(page).response["violations"]] == []
        assert (
            page.evaluate("document.fonts.load('1em \"Chambers Mono\"').then((found) => found.length)") == 1
        )
