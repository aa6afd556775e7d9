// Prints what is said in an Ogg file. tests/sdk/test_sdks.py runs it against a real server.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Unbrowse } from "unbrowse-client";

const ub = new Unbrowse({ apiKey: process.env.UNBROWSE_API_KEY!, baseUrl: process.env.UNBROWSE_BASE_URL });
const audio = new Uint8Array(readFileSync(process.argv[2]));

assert.equal((await ub.voiceStatus()).can_transcribe, true);
await assert.rejects(ub.transcribe(audio, "text/plain"), { code: "http_415" });
console.log((await ub.transcribe(audio, "audio/ogg", { language: "en" })).text);
