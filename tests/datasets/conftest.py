import pooch
import pytest


@pytest.fixture
def offline(monkeypatch):
    def refuse(url, *args, **options):
        pytest.fail(f"tried to download {url}")

    monkeypatch.setattr(pooch, "retrieve", refuse)
