"""Credentials in prose, and exports of any shape."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capabilities.errors import Problem
from capabilities.memory.exports import read_export
from capabilities.memory.memory import DRAWER_LENGTH, pieces_of
from vault.free_text import without_credentials
from vault.redaction import MASK


@pytest.mark.parametrize(
    ("frame", "secret"),
    [
        ('The password is "{}".', "swordfish"),
        *((frame, "Geheim123!") for frame in ("Passwort: {}", "пароль: {}", "パスワード:{}", "mot de passe : {}")),
        *(
            (frame, "Geheim123!")
            for frame in ("Das Adminpasswort ist {} bis Mai", "管理者のパスワードは{}です", "密码\uff1a{}。")
        ),
        ("Пароль от склада: {}", "Шифр-2024"),
        ("Contraseña: {}", "correct-horse-battery-staple"),
        ("Password: {}", "482913"),
        ("**Password:** {}", "Geheim123!"),
        ("PASSWORD_PROD={}", "xKqPzLmw"),
        ("The password for the Leeds portal is {} until May", "Tr0ub4dor&3"),
        ("Use password {} there", "hunter2"),
        ("Note: password={}", "admin"),
        ('{{"db_password": "{}", "port": 5}}', "correct horse"),
        ("DB_PASS={}", "a&b;c"),
        ("Our API key is {}, for now", "a81bc0d9e7f2"),
        ("https://a.test/x?access_token={}&page=2", "f00dfeed1234"),
        ("postgres://ada:{}@db.test/x", "p@ss"),
        ("Authorization: Bearer {}", "abc.DEF-123456789"),
        ("Authorization: Basic {}", "YWRhOnNlY3JldA=="),
        ("Cookie: {}\nAccept: text/html", "a=1; b=2"),
        ("Use {} here", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln"),
        ("Use {} here", "ghp_" + "a1B2" * 9),
        ("Use {} here", "sk-proj-" + "a1B2" * 9),
        ("a {} b", "-----BEGIN RSA PRIVATE KEY-----\nMIIB\n-----END RSA PRIVATE KEY-----"),
    ],
)
def test_a_credential_is_masked_and_the_rest_stays(frame, secret):
    assert without_credentials(frame.format(secret)) == frame.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "The Leeds depot is account 4471, order AB12CD34EF56GH78IJ",
        "The password is in the safe. The password field comes second.",
        "Authentication: required. The auth module uses JWT with RS256 signing.",
        "The session is short, and a token expires in 3600 seconds. Basic understanding helps.",
        "The password is case-sensitive",
        "Password: expires every 90 days. The password is required. Password: 8-20 characters, password: 2FA too",
        "Password: (see the safe). Password: https://a.test/reset. password_min_length=12",
        "Passwort: läuft ab. Пароль: меняется ежемесячно. パスワード\uff1a90日ごとに変更. Mot de passe : l'ancien",
        "See https://a.test:8443/users/@ada?page=2",
    ],
)
def test_ordinary_prose_stays(text):
    assert without_credentials(text) == text


_KEYS = st.sampled_from(["results", "edges", "memory", "fact", "summary", "name", "role", "created_at", "categories"])
_SCALARS = st.none() | st.integers() | st.text(max_size=5) | st.datetimes().map(str)


@given(st.recursive(_SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=4)))
def test_any_document_is_read_or_refused(document):
    with contextlib.suppress(Problem):
        for memory in read_export(document, is_trusted=False).memories:
            assert memory.content and memory.from_site and memory.created_at > 0


@given(st.integers(700, 810), st.sampled_from(["a ", "猫", "a;"]), st.sampled_from(["4471993", "1,250.75", "Leeds"]))
def test_drawers_are_verbatim_and_cut_no_word(place, filler, word):
    text = f"{(filler * 810)[-place:]}{word}{filler[::-1] * 900}"
    pieces = pieces_of(text)
    assert "".join(pieces) == text and max(map(len, pieces)) <= DRAWER_LENGTH and any(word in each for each in pieces)
