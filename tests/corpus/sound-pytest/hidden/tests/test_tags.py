import pytest

from tags import parse


@pytest.mark.parametrize("text", ["a, b", "a,b", "a , b"])
def test_splits(text):
    assert parse(text) == ["a", "b"]
