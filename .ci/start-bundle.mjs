// start-bundle.mjs BUNDLE FOLDER... starts an unpacked bundle as Claude Desktop does, with the command and arguments
// that the MCPB library makes of its manifest. It fails unless the server reads a file in each folder.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";

const { getMcpConfigForManifest } = await import(`${process.env.NODE_PATH}/@anthropic-ai/mcpb/dist/shared/config.js`);
const [bundle, ...folders] = process.argv.slice(2);
const { command, args } = await getMcpConfigForManifest({
  manifest: JSON.parse(readFileSync(`${bundle}/manifest.json`)),
  extensionPath: bundle,
  systemDirs: {},
  userConfig: { folders },
  pathSeparator: "/",
});

// ask starts the server, and returns its answer to one request.
function ask(method, params) {
  const client = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "package", version: "1" } };
  const input = [
    { id: 1, method: "initialize", params: client },
    { method: "notifications/initialized" },
    { id: 2, method, params },
  ].map((message) => JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  const server = spawnSync(command, args, { input: input.join(""), encoding: "utf8", timeout: 60_000 });
  assert.equal(server.status, 0, server.error ?? server.stderr);
  return JSON.parse(server.stdout.trim().split("\n").find((line) => JSON.parse(line).id === 2)).result;
}

const call = (name, given) => JSON.parse(ask("tools/call", { name, arguments: given }).content[0].text);

// This tool is listed only if --open-browser arrived.
assert(ask("tools/list", {}).tools.some((tool) => tool.name === "open_review"));

for (const folder of folders) writeFileSync(`${folder}/where.txt`, folder);
const { workspaces } = call("workspace_roots", {});
const found = workspaces.map(({ id }) => call("fs_read", { workspace: id, path: "where.txt" }).content);
assert.deepEqual(found.sort(), folders.sort());
