// Two stock y-websocket clients in one room. tests/support/rooms.py gives each its address.
import WebSocket from "ws";
import { WebsocketProvider } from "y-websocket";
import * as Y from "yjs";

async function until(isSo) {
  while (!isSo()) await new Promise((resolve) => setTimeout(resolve, 10));
}

async function join(url, name) {
  const doc = new Y.Doc();
  const [, server, room] = url.match(/(.*)\/(.*)/);
  // Without disableBc they would reach each other past the server.
  const provider = new WebsocketProvider(server, room, doc, { WebSocketPolyfill: WebSocket, disableBc: true });
  provider.awareness.setLocalStateField("user", { name });
  await until(() => provider.synced);
  const sees = (other) => [...provider.awareness.getStates().values()].some((state) => state.user?.name === other);
  return { doc, provider, sees, text: doc.getText("harness") };
}

const [ada, bo] = [await join(process.argv[2], "Ada"), await join(process.argv[3], "Bö 🙂")];
await until(() => ada.sees("Bö 🙂") && bo.sees("Ada"));
ada.text.insert(0, "# Ada 🙂 née\n");
ada.doc.getMap("notes").set("list", [-70000, 0.1, 1.5, 2 ** 40, null, true, { deep: "é" }, new Uint8Array(2)]);
await until(() => bo.doc.getMap("notes").has("list"));

bo.provider.disconnect();
await until(() => !ada.sees("Bö 🙂"));
bo.text.insert("# Ada 🙂".length, " and Bo");
ada.text.delete("# Ada 🙂".length, " née".length);
bo.provider.connect();
await until(() => ada.text.toString() === bo.text.toString());
console.log(JSON.stringify(ada.text.toString()));
process.exit();
