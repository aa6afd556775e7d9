"""The process that `isolation.py` starts. It makes one call and ends."""

import contextlib
import faulthandler
import json
import pickle
import sys

from capabilities.errors import Problem


def main() -> None:
    seconds, most_memory = map(int, sys.argv[1:])
    faulthandler.dump_traceback_later(seconds, exit=True)  # its thread also ends a parser that never returns
    if sys.platform == "linux":  # other systems have no such limit, or do not keep to it
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold the session's secrets
        if most_memory:
            with contextlib.suppress(ValueError):  # the operator's limit is lower
                resource.setrlimit(resource.RLIMIT_AS, (most_memory, most_memory))
    work, arguments = pickle.load(sys.stdin.buffer)
    try:
        answer = {"result": work(*arguments)}
    except Problem as problem:
        answer = {"error": problem.to_json()}
    sys.stdout.write(json.dumps(answer))


if __name__ == "__main__":
    main()
