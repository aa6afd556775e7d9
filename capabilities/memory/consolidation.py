"""Let unused memories fade, and merge the faded ones that say nearly the same."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection, bindparam, delete, select, update

from capabilities.basics import new_id, now_ms
from capabilities.memory import rows, word_index
from capabilities.memory.memory import LONGEST_CONTENT, MOST_TAGS, Memory, freshness
from capabilities.memory.word_index import terms_of
from capabilities.store.tables import memories

WEAK = 0.5
_NEARLY_THE_SAME = 0.7
_LEAST_FALL = 0.001
_FEWEST_FOR_A_REFLECTION = 3
_RAREST_TERMS, _GROUPS_PER_TERM = 3, 20


def falls(connection: Connection, workspace_id: str) -> list[dict[str, object]]:
    """The memories whose salience is higher than their time unused allows."""
    query = select(memories.c.id, memories.c.salience, memories.c.used_at)
    found, now = [], now_ms()
    for row in connection.execute(query.filter_by(workspace_id=workspace_id, kind="memory", pinned=False)).all():
        if (salience := freshness(row.used_at, now)) < row.salience - _LEAST_FALL:
            found.append({"fallen": row.id, "to": salience, "unused_since": row.used_at})
    return found


def save_falls(connection: Connection, found: Sequence[dict[str, object]]) -> None:
    still_unused = update(memories).filter_by(id=bindparam("fallen"), used_at=bindparam("unused_since"), pinned=False)
    connection.execute(still_unused.values(salience=bindparam("to")), list(found))


def near_duplicates(weak: Sequence[Memory]) -> list[list[Memory]]:
    """Group them. A group has one mark, sector and wing, so a site's text never joins the workspace's own."""
    terms = {each.id: set(terms_of(each.content)) for each in weak}
    counts = Counter(term for each in terms.values() for term in each)
    groups: list[list[Memory]] = []
    groups_by_term: defaultdict[tuple[object, ...], list[list[Memory]]] = defaultdict(list)
    for memory in weak:
        own = terms[memory.id]
        # Comparing only the memories that share a rare word keeps this linear.
        rarest = sorted((term for term in own if counts[term] > 1), key=lambda term: (counts[term], term))
        keys = [(memory.from_site, memory.sector, memory.wing, memory.room, term) for term in rarest[:_RAREST_TERMS]]
        for group in (group for key in keys for group in groups_by_term[key][-_GROUPS_PER_TERM:]):
            other = terms[group[0].id]
            if len(own & other) >= _NEARLY_THE_SAME * len(own | other) and _fits(merged([*group, memory])):
                group.append(memory)
                break
        else:
            groups.append([memory])
            for key in keys:
                groups_by_term[key].append(groups[-1])
    return [group for group in groups if len(group) > 1]


def _fits(memory: Memory) -> bool:
    return len(memory.content) <= LONGEST_CONTENT and len(memory.tags) <= MOST_TAGS


def merged(group: Sequence[Memory]) -> Memory:
    """One memory with every text of the group. What has come up three times is a reflection."""
    return replace(
        group[-1],
        id=new_id("mem"),
        content="\n".join(each.content for each in group),
        tags=list(dict.fromkeys(tag for each in group for tag in each.tags)),
        sector="reflective" if len(group) >= _FEWEST_FOR_A_REFLECTION else group[0].sector,
        salience=max(each.salience for each in group),
        used_at=max(each.used_at for each in group),
        job_id=None,
    )


def merge(connection: Connection, workspace_id: str, group: Sequence[Memory]) -> Memory | None:
    """Replace the group with one memory, unless a member has been pinned, used or deleted meanwhile."""
    members = {each.id: each for each in group}
    if rows.by_id(connection, workspace_id, members) != members:
        return None
    ends = {end for member in members for end in rows.linked_to(connection, member)}
    merged_keys = {word_index.merged_key(workspace_id, each.digest) for each in group}
    for each in group:  # with those of the texts that were merged into it before
        merged_keys |= word_index.stored_keys(connection, each.id) - word_index.keys_of(workspace_id, each)
    connection.execute(delete(memories).where(memories.c.id.in_(members)))
    (stored,) = rows.add(connection, workspace_id, rows.indexed(workspace_id, [merged(group)]))
    word_index.extend(connection, stored.id, merged_keys)
    for end in ends - members.keys():
        rows.link(connection, stored.id, end)
    return stored
