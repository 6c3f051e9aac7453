import pytest

from tests.browser import chromium, new_page
from tests.studies import dashboard


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    opened = new_page(browser)
    yield opened
    opened.close()


@pytest.fixture(scope="module")
def demo_url(demo_study):
    with dashboard(demo_study) as url:
        yield url
