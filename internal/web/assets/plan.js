// One plan: unticking steps, approving and applying. Remit works out what depends
// on what, and the approval is for the hash that it answers with.
//
// A step is never drawn unticked while the plan could still run with it.
import { report, send, sign } from "./server.js";
import { forget, recall, remember, watch } from "./unticked.js";

const $ = (id) => document.getElementById(id);
const plan = $("plan");
const boxes = [...document.querySelectorAll(".steps input")];
const groupBoxes = [...document.querySelectorAll("[data-all]")];
let trimmed; // what the last choice leaves, once it is known
let choiceCount = 0; // counts choices, so that only the answer to the last is drawn
let inFlight = 0; // choices that have not been answered
let withdrawals = Promise.resolve(); // settles when every untick so far has reached Remit

const path = (action) => `/plans/${plan.dataset.id}/${action}`;
const members = (groupBox) => [...groupBox.closest(".group").querySelectorAll(".steps input")];
const numberOf = (box) => Number(box.value);
const mayRun = () => plan.hasAttribute("data-may-run");
const busy = () => document.body.ariaBusy === "true";

// unticked returns the steps that the person has unticked, of those that are still in the plan.
function unticked() {
  const numbers = recall(plan.dataset.id);
  return boxes.map(numberOf).filter((number) => numbers.has(number));
}

function drawButtons() {
  const ready = plan.dataset.state === "approved" && trimmed?.hash === plan.dataset.hash;
  for (const button of document.querySelectorAll("[data-approves]")) {
    button.disabled = !trimmed || trimmed.empty;
    button.hidden = ready;
  }
  document.querySelector("[data-do=apply]")?.toggleAttribute("hidden", !ready);
}

// drawSteps unticks the steps that will not run, and gives the reason for each that the person did not untick.
function drawSteps({ skip, struck = skip, stale = {}, changed = {} }) {
  const chosen = new Set(skip);
  const dropped = new Set(struck);
  for (const box of boxes) {
    const number = numberOf(box);
    box.checked = !dropped.has(number);
    box.disabled = dropped.has(number) && !chosen.has(number);
    const sideEffect = number in stale ? "It depends on a step that will not run." : "No step that is left needs it.";
    const why = changed[number] ?? (box.disabled ? sideEffect : "");
    if (why && !box.checked) box.parentNode.dataset.why = why;
    else delete box.parentNode.dataset.why;
    if (number in changed) box.closest("details")?.setAttribute("open", ""); // or its reason would not be seen
  }
  for (const groupBox of groupBoxes) {
    const ticked = members(groupBox).map((box) => box.checked);
    groupBox.disabled = false;
    groupBox.checked = ticked.includes(true);
    groupBox.indeterminate = groupBox.checked && ticked.includes(false);
  }
}

function notify(id, message) {
  $(id).textContent = message;
  $(id).hidden = !message;
}

function drawNotices({ changed, overruled }) {
  const stale = Object.keys(changed).length > 0;
  notify("stale", stale
    ? "Files have changed since this was proposed. The steps that can no longer run are unticked, each with its reason."
    : "");
  $("consent")?.toggleAttribute("hidden", stale);
  if (overruled) {
    notify("unticking", "The whole plan has been let run since you unticked steps here, so they are ticked again. " +
      "Untick any step to stop it and get your choice back.");
  }
}

// drawWithdrawn takes back what the page said of the plan's being free to run.
function drawWithdrawn() {
  plan.removeAttribute("data-may-run");
  $("consent")?.remove();
  document.querySelector("[data-do=apply]")?.remove();
  if (plan.dataset.state === "approved") {
    plan.dataset.state = "pending";
    Object.assign(plan.querySelector("h1 .pill"), { className: "pill pending", textContent: "pending" });
  }
  notify("unticking", "You unticked a step, so nothing will run until you approve what is left.");
}

// reloadIfOutdated reloads the page if the plan no longer stands as it was drawn, and reports whether it did.
function reloadIfOutdated(status) {
  const outdated = status.state !== plan.dataset.state || status.mayRun !== mayRun();
  if (outdated) location.reload();
  return outdated;
}

// trim asks Remit what the person's choice leaves, and draws that.
async function trim() {
  const turn = ++choiceCount;
  trimmed = undefined;
  drawButtons();
  inFlight++;
  try {
    await withdrawals;
    const chosen = unticked();
    const skip = mayRun() ? [] : chosen;
    const answer = await send(path("trim"), { shown: plan.dataset.hash, skip });
    if (turn !== choiceCount || reloadIfOutdated(answer)) return;
    trimmed = { ...answer, skip, overruled: chosen.length > skip.length };
  } finally {
    inFlight--;
  }
  drawSteps(trimmed);
  drawNotices(trimmed);
  $("totals").textContent = trimmed.totals;
  $("outlines").innerHTML = trimmed.outline; // from the same templates as the page
  $("keeping").innerHTML = trimmed.keeping;
  drawButtons();
}

// withdraw stops the plan from running as it is stored. If that fails, the page says so and shows what may run.
async function withdraw() {
  try {
    if ((await send(path("withdraw"))).withdrawn) drawWithdrawn();
  } catch (error) {
    if (mayRun()) drawSteps({ skip: [] });
    report(error);
    if (error.code === "proposal_not_pending") {
      sessionStorage.problem = error.message;
      location.reload();
    }
  }
}

function tick({ target }) {
  const numbers = recall(plan.dataset.id);
  for (const box of "all" in target.dataset ? members(target) : [target]) {
    numbers[target.checked ? "delete" : "add"](numberOf(box));
  }
  remember(plan.dataset.id, numbers);
  report();
  if (!target.checked) withdrawals = withdrawals.then(withdraw);
  trim().catch(report);
}

// pollStatus reloads the page if the plan has been approved, run or turned down somewhere else.
async function pollStatus() {
  const turn = choiceCount;
  if (busy() || inFlight > 0 || document.hidden) return;
  const status = await send(path("standing")).catch(() => undefined); // the next action says what is wrong
  if (status && turn === choiceCount && !busy()) reloadIfOutdated(status);
}

async function approve() {
  const approval = { shown: plan.dataset.hash, skip: trimmed.skip, hash: trimmed.hash };
  await send(path("approve"), { ...approval, ...await sign(await send(path("challenge"), approval)) });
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

// thenReload makes a button's action. No step can be unticked once it has begun, since that would come too late.
const thenReload = (...steps) => async () => {
  $("steps").inert = true;
  try {
    for (const step of steps) await step();
  } catch (error) {
    $("steps").inert = false;
    throw error;
  }
  location.reload();
};

export const actions = {
  approve: thenReload(approve),
  approveAndApply: thenReload(approve, apply),
  apply: thenReload(apply),
  reject: thenReload(() => send(path("reject"))),
  async undo({ id }) {
    location.assign(`/plans/${(await send(`/plans/${id}/undo`)).id}`);
  },
};

function beginReview() {
  drawSteps({ skip: mayRun() ? [] : unticked() }); // the boxes come disabled, so that no click is missed
  plan.addEventListener("change", tick);
  watch(plan.dataset.id, () => busy() || trim().catch(report));
  document.addEventListener("visibilitychange", pollStatus);
  addEventListener("focus", pollStatus);
  setInterval(() => {
    if (mayRun() || trimmed?.skip.length > 0) pollStatus();
  }, 2000);
  trim().catch(report);
}

if (plan?.hasAttribute("data-open")) beginReview();
else if (plan?.dataset.state === "applying") setTimeout(() => location.reload(), 1000);
else if (plan && !plan.hasAttribute("data-unreadable")) forget(plan.dataset.id);
