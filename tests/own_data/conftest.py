import pytest

from sslkit.labelling import embedding


@pytest.fixture(autouse=True)
def without_the_extra(request, monkeypatch, tmp_path_factory):
    """Results must not depend on whether sslkit[embed] happens to be installed."""
    monkeypatch.setenv("SSLKIT_CACHE", str(tmp_path_factory.mktemp("cache")))
    if not request.node.get_closest_marker("pretrained"):
        monkeypatch.setattr(embedding, "installed", lambda: False)
