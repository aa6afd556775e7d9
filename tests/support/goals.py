"""Make goals, and link work to them."""


def add_goal(server, title="Restock", **fields):
    answer = server.http("POST", "/v1/goals", json={"title": title, **fields})
    assert answer.status_code == 201, answer.text
    return answer.json()["id"]


def post(server, goal_id, action, **body):
    return server.http("POST", f"/v1/goals/{goal_id}/{action}", json=body)


def link(server, goal_id, kind, target_id, **more):
    answer = post(server, goal_id, "link", kind=kind, target_id=target_id, **more)
    assert answer.status_code == 200, answer.text
    return answer.json()


def goal_of(server, goal_id):
    return server.http("GET", f"/v1/goals/{goal_id}").json()["goal"]


def links_of(server, goal_id):
    return server.http("GET", f"/v1/goals/{goal_id}").json()["links"]


def pin(server, goal_id, **more):
    return server.http("PUT", "/v1/goals/current", json={"goal_id": goal_id, **more})


def pinned(server, **query):
    return server.http("GET", "/v1/goals/current", params=query).json()["goal_id"]
