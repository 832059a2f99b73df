// Activity and the full record: checking the log's chain of hashes, and saying what was found.
import { send } from "./server.js";

const $ = (id) => document.getElementById(id);

// Checking a long log takes seconds, so its verdict serves for a while, or until the page is reloaded.
const longLog = 50_000; // rows
const verdictLasts = 10 * 60_000; // milliseconds

async function verdict() {
  const kept = JSON.parse(sessionStorage.verdict ?? "null");
  const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
  if (kept?.rows > longLog && Date.now() - kept.at < verdictLasts && !reloaded) return kept;
  const fresh = { ...(await send("/audit/verify")), at: Date.now() };
  sessionStorage.verdict = JSON.stringify(fresh);
  return fresh;
}

function show({ ok, rows, head, problem, at }) {
  const time = new Date(at).toLocaleTimeString("en-GB", { timeStyle: "short" });
  const plain = ok
    ? `Checked at ${time}: no entry is damaged, and none is missing between the first and the last.`
    : "This record has been altered or damaged, so what it shows may be wrong or incomplete.";
  const technical = ok
    ? `The chain is sound up to row ${rows.toLocaleString()}. Its head is ${head}.`
    : `The chain is broken: ${problem}.`;
  $("chain").classList.add(ok ? "good" : "bad");
  $("chain").textContent = "technical" in $("chain").dataset ? `${plain} ${technical}` : plain;
  if (!ok && $("chain-alarm")) Object.assign($("chain-alarm"), { hidden: false, textContent: plain });
}

if ($("chain")) {
  verdict().then(show, ({ message }) => {
    $("chain").textContent = `The record could not be checked. ${message}`;
  });
}
