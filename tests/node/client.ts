// Every call of the SDK, against a real server. tests/test_sdks.py gives it a lesson and a site.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Unbrowse, UnbrowseError } from "unbrowse-client";

const { lesson, site } = JSON.parse(readFileSync(0, "utf8"));
const ub = new Unbrowse({ apiKey: process.env.UNBROWSE_API_KEY!, baseUrl: process.env.UNBROWSE_BASE_URL });
const refusal = (code: string) => (error: unknown) => error instanceof UnbrowseError && error.code === code;

const tool = await ub.learn({ files: [JSON.stringify(lesson.har)], inputs: lesson.inputs, title: "Add a note" });
assert.deepEqual((await ub.learned()).capabilities.map(({ id }) => id), [tool.id]);
assert.equal((await ub.discover("add a note", { site })).capabilities[0].id, tool.id);
await assert.rejects(ub.learn({ files: ["{"] }), UnbrowseError);

const begun = await ub.run({ capability: tool.id, input: { customer: "Ada Quill" }, deadlineMs: 0, idempotencyKey: "one" });
const asking = await ub.wait(begun.runId);
const [{ id: requirementId, revision: expectedRevision }] = asking.requirements;
const shown = await ub.resume(asking.runId, asking.stateRevision, [
  { requirementId, expectedRevision, action: "accept", values: { text: "Call back" } },
]);
await assert.rejects(ub.answer(asking, { approval: true }), refusal("stale_revision"));
assert.equal((await ub.answer(shown, { approval: true })).status, "succeeded");
assert.deepEqual((await ub.getRun(begun.runId, { select: ["record.body"] })).result, { record: { body: "Call back" } });
assert.equal((await ub.listRuns({ status: "succeeded" })).runs[0].runId, begun.runId);
assert.deepEqual((await ub.listRuns({ capability: tool.id, since: "2999-01-01" })).runs, []);
assert.equal((await ub.usage()).verifiedCalls, 1);

assert.ok((await ub.sites()).sites.some(({ host }) => host === site));
const [{ name }] = (await ub.site(site)).tools;
assert.equal((await ub.cancel((await ub.callTool(site, name)).runId)).status, "cancelled");
assert.equal((await ub.functions({ site, format: "anthropic" })).tools.filter((each) => each.name === name).length, 1);
assert.equal((await ub.callFunction("unbrowse_usage", "{}")).verifiedCalls, 1);

assert.equal((await ub.scrape(`http://${site}/tickets`, { formats: ["text"] })).metadata.status, 200);
assert.equal((await ub.mapSite(`http://${site}/tickets`, { limit: 1 })).urls.length, 1);

const { ref } = await ub.connectAccount({ origin: "https://shop.test", username: "ada", password: "hunter-2231" });
await ub.registerAccount({ origin: "https://club.test", username: "ada" });
await ub.removeAccount(ref);
assert.deepEqual((await ub.vault()).entries.map(({ origin }) => origin), ["https://club.test"]);

assert.deepEqual(await ub.download((await ub.upload("a.bin", new Uint8Array([0, 255]))).id), new Uint8Array([0, 255]));
assert.equal((await ub.importHarness(await ub.harness(tool.id))).revision, 2);
await ub.forget(tool.id);
await assert.rejects(ub.capability(tool.id), refusal("not_found"));
await assert.rejects(new Unbrowse({ apiKey: "wrong", baseUrl: ub.url }).me(), refusal("unauthorized"));
await assert.rejects(new Unbrowse({ apiKey: "any", baseUrl: `http://${site}` }).me(), refusal("server_unreachable"));
