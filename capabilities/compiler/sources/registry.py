"""Every kind of source, and when it is asked. To add a kind, write its file in `kinds/` and list it here.

The sources of one round see the same step, and their candidates are ranked together. A later round sees what the
earlier ones chose. Earlier steps are in `context.earlier` for INPUTS, DEPENDENCIES (use those with `offers_values`) and
WRITES, in `context.repeatable` for SESSION, and in `context.chain` for CHAIN.
"""

from capabilities.compiler.sources.context import Source
from capabilities.compiler.sources.kinds import (
    account,
    awaited_answers,
    clock,
    component_states,
    controls,
    cookie_setters,
    created_ids,
    file_contents,
    forms,
    fresh_values,
    inputs,
    job_addresses,
    links,
    list_copies,
    list_items,
    made_up_ids,
    menu_codes,
    option_codes,
    preference_cookies,
    preferences,
    record_copies,
    referers,
    server_actions,
    session,
    tokens,
    type_ahead,
    unexplained,
    untraced_ids,
    write_answers,
    write_targets,
)

Rounds = list[list[Source]]

INPUTS: Rounds = [[inputs.propose], [file_contents.propose]]
"""For every step, before its effect is judged, since an input is never a verb."""

DEPENDENCIES: Rounds = [
    [server_actions.propose, component_states.propose],
    [write_answers.propose],
    [forms.propose, list_copies.propose],
    [links.propose],
    [list_items.propose],
    [option_codes.propose, menu_codes.propose],
    [write_targets.propose, preferences.propose, job_addresses.propose],
    [awaited_answers.propose, untraced_ids.propose],
    [record_copies.propose],
]
"""For every step: what changes with the inputs. The task's steps are selected by this."""

WRITES: Rounds = [[made_up_ids.propose]]
"""For the selected writes, before their confirming reads are looked for."""

SESSION: Rounds = [
    [server_actions.propose],
    [clock.propose, account.propose, tokens.propose, session.propose],
    [cookie_setters.propose],
]
"""For the selected steps, and then for those that they turn out to need: what changes with the visit."""

CHAIN: Rounds = [
    [type_ahead.propose],
    [fresh_values.propose, preference_cookies.propose],
    [created_ids.propose, unexplained.propose],
    [controls.propose, referers.propose],
]
"""For the finished chain: what is left over. A value that no source explains stays a constant."""
