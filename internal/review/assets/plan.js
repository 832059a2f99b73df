// One plan: unticking steps, approving and applying. Remit works out what depends
// on what, and the approval is for the hash that it answers with.
import { report, send, sign } from "./server.js";

const $ = (id) => document.getElementById(id);
const plan = $("plan");
const boxes = [...document.querySelectorAll(".steps input")];
const unticked = new Set(); // by the person
let leaves; // what the last choice leaves, once it is known
let asked = 0;
let stale = {}; // why steps cannot run even with none unticked

const path = (action) => `/plans/${plan.dataset.id}/${action}`;
const choice = () => ({ shown: plan.dataset.hash, skip: [...unticked] });

function offer() {
  const ready = plan.dataset.state === "approved" && leaves?.hash === plan.dataset.hash;
  for (const button of document.querySelectorAll("[data-approves]")) {
    button.disabled = !leaves || leaves.empty;
    button.hidden = ready;
  }
  document.querySelector("[data-do=apply]")?.toggleAttribute("hidden", !ready);
}

async function trim() {
  const turn = ++asked;
  leaves = undefined;
  offer();
  const answer = await send(path("trim"), choice());
  if (turn !== asked) return;
  leaves = answer;
  if (unticked.size === 0) stale = answer.stale;
  const struck = new Set(answer.struck);
  for (const box of boxes) {
    const number = Number(box.value);
    box.checked = !struck.has(number);
    box.disabled = struck.has(number) && !unticked.has(number);
    const knockOn = number in answer.stale ? "It depends on a step that will not run." : "No step that is left needs it.";
    if (box.disabled) box.parentNode.dataset.why = stale[number] ?? knockOn;
    else delete box.parentNode.dataset.why;
  }
  for (const all of document.querySelectorAll("[data-all]")) {
    const ticked = members(all).map((box) => box.checked);
    all.checked = ticked.includes(true);
    all.indeterminate = all.checked && ticked.includes(false);
  }
  if (unticked.size === 0 && struck.size > 0) {
    $("stale").textContent = "Files have changed since this was proposed. The steps that can no longer run are unticked, each with its reason.";
    $("stale").hidden = false;
  }
  $("totals").textContent = answer.totals;
  $("outlines").innerHTML = answer.outline; // from the same templates as the page
  offer();
}

const members = (all) => [...all.closest(".group").querySelectorAll(".steps input")];

function tick({ target }) {
  for (const box of "all" in target.dataset ? members(target) : [target]) {
    unticked[target.checked ? "delete" : "add"](Number(box.value));
  }
  report();
  trim().catch(report);
}

async function approve() {
  const verdict = { ...choice(), hash: leaves.hash };
  await send(path("approve"), { ...verdict, ...await sign(await send(path("challenge"), verdict)) });
}

async function apply() {
  $("progress").hidden = false;
  $("totals").textContent = "Applying…";
  try {
    await send(path("apply"), {}, ({ done, total }) => {
      Object.assign($("progress"), { max: total, value: done });
      $("totals").textContent = `Applying ${done.toLocaleString()} of ${total.toLocaleString()}`;
    });
  } catch (error) {
    sessionStorage.problem = error.message; // the plan is not as it was drawn, whatever happened
  }
}

const thenReload = (...steps) => async () => {
  for (const step of steps) await step();
  location.reload();
};

export const actions = {
  approve: thenReload(approve),
  approveAndApply: thenReload(approve, apply),
  apply: thenReload(apply),
  reject: thenReload(() => send(path("reject"))),
};

if (plan?.dataset.state === "applying") setTimeout(() => location.reload(), 1000);
if (plan?.hasAttribute("data-open")) {
  plan.addEventListener("change", tick);
  trim().catch(report);
}
