// The SDK's calls of the agent's routes, against a real server. tests/sdk/test_sdks.py scripts its model.
import assert from "node:assert/strict";
import { Unbrowse } from "unbrowse-client";

const ub = new Unbrowse({ apiKey: process.env.UNBROWSE_API_KEY!, baseUrl: process.env.UNBROWSE_BASE_URL });

async function all<T>(stream: AsyncIterable<T>): Promise<T[]> {
  const items = [];
  for await (const item of stream) items.push(item);
  return items;
}

const hello = [{ role: "user" as const, content: "Hello" }];
assert.equal(await ub.chat(hello), "Two\nlines");
assert.equal((await all(ub.chatStream(hello))).join(""), "Two\nlines");

const { session_id: jobId } = await ub.startJob("Say how it is");
assert.equal((await all(ub.jobEvents(jobId))).pop()?.type, "partial");
await ub.resumeJob(jobId, "Try again");
assert.equal((await ub.waitForJob(jobId)).summary, "It is open now.");
assert.equal((await ub.listJobs()).length, 1);

const task = await ub.startAcpTask("Say so");
await ub.waitForJob(task.id);
assert.match((await ub.getAcpTask(task.id)).summary, /^Done\.\n\nNo write was sent/);
assert.equal((await ub.triggerWebhook("stock")).run.status, "succeeded");
const room = await ub.openRoom();
assert.deepEqual([await ub.listRooms(), await ub.roomPeers(room.room_id)], [[room], []]);
const [{ id }] = (await ub.call("GET", "/learned")).capabilities;
assert.equal((await ub.updateHarness(id, await ub.harness(id), { baseRevision: 1 })).revision, 2);
await assert.rejects(ub.updateHarness(id, await ub.harness(id), { baseRevision: 1 }), { code: "stale_revision" });
assert.equal((await ub.health()).service, "unbrowse");
assert.ok((await ub.embeddingModels()).providers.length);
await assert.rejects(all(ub.jobEvents("none")), { code: "http_404" });
await assert.rejects(ub.cancelJob("none"), { code: "http_404" });

const note = await ub.addMemory("Leeds is account 4471", { wing: "a.test", fromSite: true });
assert.deepEqual((await ub.queryMemory("Leeds")).map((each) => [each.id, each.from_site]), [[note.id, true]]);
assert.deepEqual(await ub.listMemories({ sector: "semantic" }), [note]);
assert.deepEqual([await ub.addFact("York", "account", "12")], await ub.listFacts());
await ub.linkMemories(note.id, (await ub.chunkMemory("Ask for Bo", { wing: "b.test" })).ids[0]);
await ub.pinMemory(note.id);
assert.equal((await ub.memoryContext("Leeds", { l1Tokens: 50, l2Limit: 1 })).l1_essential_story, "York account 12");
const exported = await ub.exportMemory();
await ub.deleteMemory(note.id);
assert.equal((await ub.importMemory(exported)).imported, 1);
assert.equal((await ub.autoLinkMemories()).tunnels_created + (await ub.decayMemory()).decayed + (await ub.consolidateMemory()).merged, 0);
assert.deepEqual([(await ub.memoryStats()).total_waypoints, (await ub.drawerStats()).wings, (await ub.benchmarkMemory(3)).k], [1, ["b.test"], 3]);
