"""How much longer a query takes among 100,000 memories than among 1,000, and what that bound costs in recall.

python -m benchmarks.memory [--memories 100000] [--databases sqlite postgres] [--vectors FILE.npy]

It fails if a ratio is over 10. The two sizes are asked in turn, so a busy machine slows both alike. Embedding takes
minutes, and --vectors keeps the result for the next run. The texts are drawn from about a thousand words, some far more
often than others, so at this size nearly every word is common. Each text also has a number of its own.

Recall by words is how often the best five include a memory with all of the query's words, which a search without a
bound always finds. Recall by meaning is how many of the five nearest vectors are among the index's candidates.
"""

import argparse
import asyncio
import contextlib
import random
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import fmean, median
from types import SimpleNamespace

import numpy as np
from sqlalchemy import insert

from capabilities.memory import rows
from capabilities.memory.embedder import MemoryEmbedder, name_of, save_vectors
from capabilities.memory.memory import SECTORS, Memory
from capabilities.memory.search import MemorySearch
from capabilities.memory.vector_index import SignIndex, packed
from capabilities.memory.word_index import terms_of
from capabilities.registry.discovery.embedding import LocalEmbeddingModel
from capabilities.registry.discovery.vocabulary import content_words
from capabilities.store.database import Database
from capabilities.store.tables import workspaces
from mcp_server.settings import Settings
from tests.support.postgres import open_postgres
from tests.support.servers import MODEL_FOLDER

SMALL, QUERIES, BEST, BOUND = 1000, 60, 5, 10
WORKSPACE = "bench"
_AT_ONCE = 500


def draw_texts(count):
    tasks = "".join(path.read_text() for path in sorted(Path(__file__).with_name("discovery").glob("*/tasks.json")))
    vocabulary = sorted({word for word in content_words(tasks) if word.isascii()})
    chance = random.Random(1)
    chance.shuffle(vocabulary)
    shares = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    return [" ".join([*chance.choices(vocabulary, cum_weights=shares, k=8), str(100_000 + n)]) for n in range(count)]


def draw_queries(texts):
    """By kind, each made from one of the texts."""
    chance, counts = random.Random(2), Counter(word for text in texts for word in text.split())
    sources = [list(dict.fromkeys(text.split())) for text in chance.sample(texts, QUERIES)]
    return {
        "one rare word": [" ".join(words[-3:]) for words in sources],
        "any three words": [" ".join(chance.sample(words[:-1], min(3, len(words) - 1))) for words in sources],
        "commonest words": [" ".join(sorted(words, key=counts.get)[-3:]) for words in sources],
    }


async def fill(database, texts, vectors, model_name):
    def store(connection, part, its_vectors):
        stored = rows.add(connection, WORKSPACE, part)
        by_id = [(memory.id, packed(vector)) for memory, vector in zip(stored, its_vectors, strict=True)]
        save_vectors(connection, WORKSPACE, model_name, by_id)
        return [memory.id for memory in stored]

    await database.write(lambda db: db.execute(insert(workspaces).values(id=WORKSPACE, name=WORKSPACE, created_at=0)))
    ids = []
    for start in range(0, len(texts), _AT_ONCE):
        part = rows.indexed(WORKSPACE, (Memory(content=text, from_site=False) for text in texts[start:][:_AT_ONCE]))
        ids += await database.write(partial(store, part=part, its_vectors=vectors[start:][:_AT_ONCE]))
    return ids


async def timed(search, query):
    began = time.perf_counter()
    found = await search.find(WORKSPACE, query, SECTORS, BEST)
    seconds = time.perf_counter() - began
    return seconds, any(set(terms_of(query)) <= set(terms_of(each.memory.content)) for each in found)


async def compare(label, databases, queries, *, by_meaning):
    """Print a line for each kind of query, and return the ratios."""
    searches, ratios = [], []
    for database in databases:
        model = LocalEmbeddingModel(MODEL_FOLDER) if by_meaning else None
        discovery = SimpleNamespace(chosen=model, has_own_model=False)
        searches.append(MemorySearch(database, MemoryEmbedder(database, discovery)))
        first, _ = await timed(searches[-1], "the first query loads the index")
    print(f"{label}: the first query took {first * 1000:.0f} ms", flush=True)
    for kind in queries[0]:
        results = [[], []]
        for pair in zip(*(each[kind] for each in queries), strict=True):
            for its_results, search, query in zip(results, searches, pair, strict=True):
                its_results.append(await timed(search, query))
        small, large = (median(seconds for seconds, _ in each) * 1000 for each in results)
        recalls = " -> ".join(f"{fmean(is_found for _, is_found in each):.2f}" for each in results)
        print(f"  {kind:16} {small:5.1f} -> {large:5.1f} ms, ratio {large / small:.1f}, recall {recalls}", flush=True)
        ratios.append(large / small)
    return ratios


async def recall_by_meaning(database, ids, vectors, model, queries):
    index, shares = SignIndex(WORKSPACE, name_of(model), model.dimension), []
    for query in model(queries):
        candidates = await database.read(partial(index.nearest, query=query, scopes=SECTORS))
        shares += [ids[place] in candidates for place in np.argsort(vectors @ query)[-BEST:]]
    return fmean(shares)


async def measure(name, urls, texts, vectors, model):
    sizes = (SMALL, len(texts))
    queries = [draw_queries(texts[:size]) for size in sizes]
    with contextlib.ExitStack() as stack:
        databases = [stack.enter_context(contextlib.closing(Database(url))) for url in urls]
        for database, size, its_queries in zip(databases, sizes, queries, strict=True):
            ids = await fill(database, texts[:size], vectors[:size], name_of(model))
            share = await recall_by_meaning(database, ids, vectors[:size], model, its_queries["any three words"])
            print(f"{name}, {size} memories: recall by meaning {share:.2f}", flush=True)
        by_words = await compare(f"{name}, words", databases, queries, by_meaning=False)
        return by_words + await compare(f"{name}, words and meaning", databases, queries, by_meaning=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--databases", nargs="+", choices=["sqlite", "postgres"], default=["sqlite", "postgres"])
    parser.add_argument("--vectors", type=Path)
    options = parser.parse_args()
    texts, model, ratios = draw_texts(options.memories), LocalEmbeddingModel(MODEL_FOLDER), []
    is_kept = options.vectors and options.vectors.exists() and len(np.load(options.vectors, "r")) == len(texts)
    vectors = np.load(options.vectors) if is_kept else model(texts)
    if options.vectors and not is_kept:
        np.save(options.vectors, vectors)
    for name in options.databases:
        with contextlib.ExitStack() as stack:
            postgres = stack.enter_context(open_postgres()) if name == "postgres" else None
            homes = [Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(2)]
            urls = [Settings(home=home, database_url=postgres and postgres.new_database()).database for home in homes]
            ratios += asyncio.run(measure(name, urls, texts, vectors, model))
    sys.exit(f"A ratio is over {BOUND}." if max(ratios) > BOUND else 0)


if __name__ == "__main__":
    main()
