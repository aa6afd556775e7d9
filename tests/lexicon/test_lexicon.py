"""A language is a folder and a name in a list."""

from types import SimpleNamespace

import pytest

from capabilities import lexicon


@pytest.fixture
def add_language(tmp_path, monkeypatch):
    def add(effects):
        for language, text in (("en", 'reading = ["search"]'), ("pt", effects)):
            (tmp_path / language).mkdir()
            (tmp_path / language / "effects.toml").write_text(text, encoding="utf-8")

    monkeypatch.setattr(lexicon, "resources", SimpleNamespace(files=lambda _: tmp_path))
    monkeypatch.setattr(lexicon, "LANGUAGES", ("en", "pt"))
    lexicon._lists_in.cache_clear()
    yield add
    lexicon._lists_in.cache_clear()


def test_an_entry_counts_with_and_without_its_accents(add_language):
    add_language('reading = ["seção"]')
    assert lexicon.entries("effects.reading") == ("search", "seção", "secao")


def test_a_mistyped_list_is_named(add_language):
    add_language('raeding = ["pesquisar"]')
    with pytest.raises(KeyError, match=r"lexicon/pt has the list 'effects\.raeding'"):
        lexicon.entries("effects.reading")


def test_every_folder_is_a_listed_language():
    folders = lexicon.resources.files(lexicon).iterdir()
    assert {each.name for each in folders if each.is_dir()} - {"__pycache__"} == set(lexicon.LANGUAGES)
