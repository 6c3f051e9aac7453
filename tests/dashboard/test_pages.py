"""Every page, in Chromium, on the demo, on the paper's contours and on an empty study."""

from playwright.sync_api import expect

from tests.browser import chart, marks, playing_s, settle, visit
from tests.studies import dashboard, khayal

# Each page, and a chart that it draws on the demo.
CHARTS = {
    "": "timing_sd",
    "?also=Clusters+in+five+takes": "clusters_in_five",
    "repetitions": "paa_strings",
    "performance": "contour",
    "patterns": "timing_with_sam",
    "patterns?question=The+syllable+before": "dependence",
    "patterns?question=Who+is+alike": "performances",
    "patterns?question=Telling+them+apart": "identification",
    "compare": "timing",
    "generate": "canonical",
    **dict.fromkeys(("harmonizer", "corpus", "editor", "add", "sql")),
}
WITHOUT_AUDIO = {
    "": "There is no timing here",
    "performance": "do not correspond across syllables",
    "patterns": "needs timing",
    "patterns?question=The+syllable+before": "do not correspond across syllables",
    "compare": "Neither has timing",
    "editor": "needs a recording with audio",
}


def expect_drawn(page, name):
    expect(chart(page, name).locator("g.role-mark path").first).to_be_attached()


def test_the_demo(page, demo_url):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    for path, name in CHARTS.items():
        visit(page, f"{demo_url}/{path}")
        expect(page.get_by_text("Synthetic demo")).to_be_visible()
        assert page.get_by_test_id("stAlertContentError").all_inner_texts() == []
        if name:
            expect_drawn(page, name)
    assert [url for url in requests if url.startswith("http") and demo_url not in url] == []


def test_the_papers_contours(page, jajare_study):
    with dashboard(jajare_study) as url:
        for path, name in CHARTS.items():
            visit(page, f"{url}/{path}")
            assert page.get_by_test_id("stAlertContentError").all_inner_texts() == []
            if path in WITHOUT_AUDIO:
                expect(page.get_by_text(WITHOUT_AUDIO[path]).first).to_be_visible()
            elif name:
                expect_drawn(page, name)
        visit(page, f"{url}/repetitions")
        marks(page, "dendrogram", "symbol").first.click()
        assert playing_s(page) > 0.1
        expect(page.get_by_text("the contour as a tone")).to_be_visible()


def test_an_empty_study_says_what_to_do(page, tmp_path):
    khayal("init", tmp_path).check_returncode()
    with dashboard(tmp_path) as url:
        for path in {path.partition("?")[0] for path in CHARTS}:
            visit(page, f"{url}/{path}")
            if path not in ("add", "harmonizer"):
                expect(page.get_by_text("has not been analysed yet")).to_be_visible()
        visit(page, url)
        page.get_by_role("button", name="Analyse now").click()
        expect(page.get_by_text("has no recordings yet")).to_be_visible()
        settle(page)
