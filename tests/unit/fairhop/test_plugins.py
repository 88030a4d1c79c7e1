from importlib.metadata import EntryPoint

import pytest

from fairhop import plugins
from fairhop.errors import FairhopError


@pytest.fixture
def loaded(monkeypatch):
    values = {"good": "math:pi", "broken": "no_such_module:Check"}
    entries = {name: EntryPoint(name, value, "fairhop.test") for name, value in values.items()}
    monkeypatch.setattr(plugins, "entry_points", lambda kind: entries)
    return plugins.load.__wrapped__("test")


def test_a_broken_plugin_is_listed_and_leaves_the_others_usable(loaded):
    assert list(loaded) == ["good", "broken"]
    assert "broken" in loaded
    assert loaded["good"] == pytest.approx(3.14159)
    assert loaded.get("absent") is None


@pytest.mark.parametrize("use", [lambda p: p.get("broken"), lambda p: list(p.values())])
def test_a_broken_plugin_is_never_skipped(loaded, use):
    with pytest.raises(FairhopError, match=r"cannot load broken \(no_such_module:Check\)"):
        use(loaded)
