import pytest

from tests.support.speech import open_groq


@pytest.fixture
def groq():
    with open_groq() as groq:
        yield groq
