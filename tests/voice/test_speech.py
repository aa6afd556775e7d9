"""Decoding a recording, and finding the speech in it."""

import contextlib
import io

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from capabilities.errors import Problem
from capabilities.voice.speech import pieces_of_speech
from tests.support.speech import FORMATS, TASK, samples_of, spoken, wav

BYTES_A_SECOND = 32_000
MOMENTS = np.arange(5 * 22_050) / 22_050
NOT_SPEECH = {
    "silence": MOMENTS * 0,
    "hiss": np.random.default_rng(1).normal(0, 3000, len(MOMENTS)),
    "hum": 5000 * np.sin(2 * np.pi * 50 * MOMENTS),
    "beep": 9000 * np.sin(2 * np.pi * 440 * MOMENTS),
    "clicks": 20_000 * (MOMENTS % 0.5 < 0.002),
    "an instant": MOMENTS[:100],
}


def refusal(content):
    with pytest.raises(Problem) as refused:
        pieces_of_speech(content)
    return refused.value.code


@pytest.mark.parametrize("name", NOT_SPEECH)
def test_other_sounds_hold_no_speech(name):
    assert pieces_of_speech(wav(NOT_SPEECH[name].astype(np.int16).tobytes())) == []


def test_one_word_is_speech_and_long_pauses_are_left_out():
    pause = bytes(44_100 * 10)
    [piece] = pieces_of_speech(wav(pause + samples_of("Yes") + pause))
    assert 0.3 < len(piece) / BYTES_A_SECOND < 2


def test_long_speech_is_cut_at_pauses_and_none_is_lost():
    samples = samples_of(" ".join([TASK] * 18))
    pieces = pieces_of_speech(wav(samples))
    assert len(pieces) >= 3 and max(map(len, pieces)) <= 30 * BYTES_A_SECOND
    assert sum(map(len, pieces)) / BYTES_A_SECOND == pytest.approx(len(samples) / 44_100, abs=1)
    assert all(np.abs(np.frombuffer(piece[-1024:], np.int16)).max() < 300 for piece in pieces)


def test_a_small_file_that_lasts_for_hours_is_refused():
    content = io.BytesIO()
    with av.open(content, "w", "flac") as file:
        stream = file.add_stream("flac", 8000, layout="mono")
        minute = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * 60), np.int16), "s16", "mono")
        minute.sample_rate = 8000
        for frame in [minute] * 120 + [None]:
            file.mux(stream.encode(frame))
    assert len(content.getvalue()) < 2 << 20
    assert refusal(content.getvalue()) == refusal(wav(bytes(20_000), rate=1)) == "too_large"


def test_a_playlist_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.wav").write_bytes(spoken())
    assert refusal(b"ffconcat version 1.0\nfile other.wav\n") == "invalid_request"


@settings(max_examples=40)
@given(st.sampled_from(list(FORMATS)), st.integers(0, 600), st.binary(max_size=12), st.integers(1, 20_000))
def test_a_damaged_file_is_read_or_refused(media_type, place, damage, length):
    content = spoken(media_type)
    with contextlib.suppress(Problem):
        pieces = pieces_of_speech((content[:place] + damage + content[place + len(damage) :])[:length])
        assert all(0 < len(piece) <= 30 * BYTES_A_SECOND for piece in pieces)
