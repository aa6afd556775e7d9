"""The English that tasks and titles are read with."""

from functools import lru_cache
from typing import Literal

import snowballstemmer

from capabilities.web.text import words

Intent = Literal["read", "add", "remove", "change", "write"]
"""`write` is any write that is none of the other three."""

STOP_WORDS = frozenset(
    words(
        "a about above after again all already also am an and another any anyone anything are around as at be been "
        "before both but by can could d did do does for from give go going got had has have he her here him his how i "
        "if in instead into is it its just know let like ll m many may me mine more much my need no not now of on one "
        "onto or our over please re really s she should so some something still t than thanks that the their them "
        "then there these they this those to too us use using ve very via want was we were what whats when where "
        "whether which who whose why will with would yet you your com org net www example site website"
    )
)
ASKING = frozenset(
    words("am any anything are did do does has have how is was were what whats when where which who why")
)
_VERBS: dict[Intent, str] = {
    "read": "browse check compare count define describe display download explain export fetch find get list look "
    "lookup query read retrieve search see show summarise summarize track view",
    "add": "add advertise append apply attach book bookmark buy create enable enrol file follow insert invite join "
    "log make order place post publish purchase put raise record register request reserve save schedule sign star "
    "start submit subscribe upload watch write",
    "remove": "archive cancel clear close decline delete disable discard dismiss drop empty erase finish forget "
    "leave reject remove resolve revoke scrap stop trash unfollow unsubscribe wipe withdraw",
    "change": "adjust assign change correct decrease edit extend increase lower modify move postpone rename renew "
    "replace reschedule reset set switch update upgrade",
    "write": "accept approve block comment confirm deploy email forward freeze lock mark merge message mute pay "
    "refill refund reply restart send share silence transfer turn vote",
}
ACTIONS = {verb: action for action, verbs in _VERBS.items() for verb in verbs.split()}
DRASTIC = frozenset(
    words(
        "delete destroy remove erase wipe purge drop truncate trash discard revoke terminate deactivate unsubscribe "
        "cancel pay payment payments buy purchase checkout charge donate transfer withdraw refund"
    )
)
"""Words for a write that loses something, or spends money."""
_SEARCHING = frozenset(words("find look lookup query search"))


def action_of(verb: str) -> Intent | None:
    is_undoing = verb.startswith(("un", "re")) and ACTIONS.get(verb[2:], "add" * (verb[2:] == "open")) not in (
        "read",
        "",
    )
    return ACTIONS.get(verb) or ("change" if is_undoing else None)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    return "search" if word in _SEARCHING else str(snowballstemmer.stemmer("english").stemWord(word))


def telling_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in STOP_WORDS and not any(map(str.isdigit, word))]


def terms(text: str) -> list[str]:
    return [stem(word) for word in telling_words(text)]
