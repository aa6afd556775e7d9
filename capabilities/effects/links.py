"""Whether following a link may change a site, or has changed it. A crawler has only words to go by."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from capabilities import lexicon
from capabilities.web.messages import Response
from capabilities.web.names import name_words
from capabilities.web.page import label_of
from capabilities.web.text import words
from vault.recognition import is_credential, names_password

_COMMANDS = lexicon.word_set("link_effects.commands")
_COMMAND_FIELDS = lexicon.word_set("link_effects.command_fields")
_SCRIPT_SUFFIXES = lexicon.word_set("link_effects.script_suffixes")
_NOT_AFTER = "".join(f"(?<!{word} )" for word in lexicon.entries("link_effects.before_a_past_change"))
_CHANGE_MESSAGE = re.compile(rf"{_NOT_AFTER}\b({lexicon.alternatives('link_effects.change_messages')})\b", re.I)
# In words. A longer phrase is an article's title.
_LONGEST_COMMAND = 3
_LONGEST_COMMAND_LABEL = 5
# A longer text is content, which may speak of any change.
_LONGEST_MESSAGE_CHARACTERS = 100
_LONGEST_MESSAGE_BYTES = 200


def is_command(text: str) -> bool:
    """Whether a name tells a site to do something, as `delete`, `add-to-cart` and `item_remove` do."""
    parts = [word for word in name_words(text) if word not in _SCRIPT_SUFFIXES]
    return 0 < len(parts) <= _LONGEST_COMMAND and not _COMMANDS.isdisjoint({parts[0], parts[-1], "".join(parts)})


def is_command_label(label: str) -> bool:
    """Whether a link's text is a command. One with only a sign on it, such as a heart, counts as one."""
    parts = words(label)
    return not parts or is_command(label) or (len(parts) <= _LONGEST_COMMAND_LABEL and is_command(parts[0]))


def may_change_something(url: str) -> bool:
    """Whether the address holds a command, or a token: only a write needs to be guarded against forgery."""
    parts = urlsplit(url)
    fields = parse_qsl(parts.query, keep_blank_values=True)
    names = [*unquote(parts.path).split("/"), *(name for name, _ in fields)]
    names += [value for name, value in fields if name.lower().strip("_") in _COMMAND_FIELDS]
    has_secret = any(is_credential(name, value) or names_password(name) for name, value in fields)
    return has_secret or any(map(is_command, names))


def reports_a_change(response: Response) -> bool:
    """Whether the response reads as a site's does after a GET that has changed something."""
    if not response.is_page:
        return len(response.body) < _LONGEST_MESSAGE_BYTES and bool(_CHANGE_MESSAGE.search(response.text))
    texts = [response.visible_text, *map(label_of, response.css("h1, [role=status], [role=alert]"))]
    return any(len(text) < _LONGEST_MESSAGE_CHARACTERS and _CHANGE_MESSAGE.search(text) for text in texts)
