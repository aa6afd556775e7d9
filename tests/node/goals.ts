// The SDK's calls of the goals' routes, against a real server. tests/sdk/test_sdks.py scripts its model.
import assert from "node:assert/strict";
import { Unbrowse } from "unbrowse-client";

const ub = new Unbrowse({ apiKey: process.env.UNBROWSE_API_KEY!, baseUrl: process.env.UNBROWSE_BASE_URL });

const goal = await ub.addGoal("Restock", { tags: ["q1"] });
await assert.rejects(ub.addGoal("Restock"), { code: "http_409" });
const child = await ub.addGoal("Kettles", { parent_goal_id: goal.id });
assert.deepEqual(await ub.listGoals({ tag: "q1" }), [goal]);
assert.deepEqual((await ub.goalTree(goal.id)).children[0].goal, child);
assert.equal((await ub.updateGoal(child.id, { parent_goal_id: null })).parent_goal_id, null);
assert.equal((await ub.planGoal(goal.id)).current_plan?.steps[0].description, "Count them");
assert.deepEqual(await ub.pinGoal(goal.id), await ub.pinnedGoal());
assert.ok((await ub.unpinGoal()).removed);
await ub.waitForJob((await ub.startGoal(goal.id, "Count them")).session_id);
await ub.unlinkGoal(goal.id, (await ub.linkGoal(goal.id, "note", "", { note: "Ask Bo" })).id);
assert.deepEqual((await ub.getGoal(goal.id)).links.map((link) => link.status), ["complete"]);
assert.equal((await ub.recapGoal(goal.id)).recap_synthesizer, "llm");
await ub.removeGoal(goal.id);
