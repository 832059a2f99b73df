// The log: checking its chain.
import { report, send } from "./server.js";

const $ = (id) => document.getElementById(id);

if ($("chain")) {
  send("/audit/verify").then(({ ok, rows, head, problem }) => {
    $("chain").classList.add(ok ? "good" : "bad");
    $("chain").textContent = ok
      ? `The chain is sound up to row ${rows.toLocaleString()}. Its head is ${head}.`
      : `The chain is broken: ${problem}.`;
  }, report);
}
