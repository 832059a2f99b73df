// The trash, routines and health.
import { agreed, reloadSaying, report, send, sendConfirmed } from "./server.js";

const $ = (id) => document.getElementById(id);
const planOf = (element) => element.closest("[data-plan]");
const ticked = (group) => [...group.querySelectorAll("input:checked")].map((box) => Number(box.value));

// reloadWarning reloads the page, which then opens with what went wrong.
function reloadWarning(message) {
  sessionStorage.problem = message;
  location.reload();
}

// plainly rewords the one refusal whose advice is for someone at a terminal.
function plainly(error) {
  if (error.code !== "config_changed") throw error;
  throw new Error("Remit’s settings have changed, so nothing was done. Review them under Settings first.");
}

async function openProposed(path, body) {
  location.assign(`/plans/${(await send(path, body).catch(plainly)).id}`);
}

const restore = (group, steps) => openProposed(`/trash/restore/${group.dataset.plan}`, { steps });

// destroy shows all that would go, and destroys just that if the person agrees.
async function destroy(choice) {
  const { html, digest } = await send("/trash/statement", choice);
  $("prune").innerHTML = html;
  if (!(await agreed($("prune")))) return;
  try {
    reloadSaying((await sendConfirmed("/trash/destroy", { ...choice, digest })).message);
  } catch (error) {
    if (!error.code) throw error;
    reloadWarning(error.message); // the trash has changed, or some of it is gone
  }
}

function routineOf(button) {
  const { name, approvedIn } = button.closest(".routine").dataset;
  return { name, approvedIn };
}

export const actions = {
  restoreOne: ({ step }, button) => restore(planOf(button), [Number(step)]),
  restoreTicked: (_, button) => restore(planOf(button), ticked(planOf(button))),
  destroyPlan: (_, button) => destroy({ plan: planOf(button).dataset.plan }),
  destroyOld: () => destroy({ olderThan: $("trash-age").value }),
  destroyAll: () => destroy({ olderThan: "0s" }),

  async runRoutine(_, button) {
    const routine = routineOf(button);
    try {
      await send("/routines/run", routine).catch(plainly);
      reloadSaying(`“${routine.name}” has run.`);
    } catch (error) {
      if (!error.code) throw error;
      // These two are explained on the routine's card, in words for a person.
      if (error.code === "approval_required") reloadSaying("The run is ready for you to review.");
      else if (error.code === "plan_rejected") reloadWarning("Nothing could be done. Its latest plan says why.");
      else reloadWarning(error.message);
    }
  },
  renewRoutine: (_, button) => openProposed("/routines/renew", routineOf(button)),
  async removeRoutine(_, button) {
    const routine = routineOf(button);
    $("remove-routine").querySelector("bdi").textContent = routine.name;
    if (!(await agreed($("remove-routine")))) return;
    await send("/routines/remove", routine);
    reloadSaying(`Removed the routine “${routine.name}”.`);
  },

  async settle({ answer }, button) {
    const doubt = planOf(button);
    const steps = [...doubt.querySelectorAll("[data-step]")].map((line) => Number(line.dataset.step));
    const words = answer === "ran" ? "happened" : "did not happen";
    $("settle-title").textContent = `Record that this ${words}?`;
    if (!(await agreed($("settle")))) return;
    const { plan, hash } = doubt.dataset;
    await sendConfirmed(`/health/settle/${plan}`, { answer, hash, steps }).catch(plainly);
    reloadSaying(`Recorded that it ${words}.`);
  },
  async prove({ workspace }) {
    $("prove").querySelector("bdi").textContent = workspace;
    if (!(await agreed($("prove")))) return;
    $("proof").replaceChildren();
    Object.assign($("proof-verdict"), { className: "notice", textContent: `Testing “${workspace}”…` });
    try {
      const { html } = await sendConfirmed("/health/prove", { workspace }).catch(plainly);
      showFindings(html, $("proof"), $("proof-verdict"));
      $("proof-verdict").prepend(`“${workspace}”: `);
    } catch (error) {
      $("proof-verdict").textContent = `“${workspace}” could not be tested.`;
      throw error;
    }
  },
  async clearLeftover({ leftover }) {
    if (!(await agreed($("clear-leftover")))) return;
    await sendConfirmed("/health/clear", { leftover }).catch(plainly);
    reloadSaying("The scratch folder is removed.");
  },
};

// showFindings puts findings in a list, and their first paragraph in a status line.
function showFindings(html, list, status) {
  list.innerHTML = html;
  const verdict = list.firstElementChild;
  status.className = verdict.className;
  status.textContent = verdict.textContent;
  verdict.remove();
}

for (const group of document.querySelectorAll(".kept")) {
  group.addEventListener("change", () => {
    group.querySelector("[data-do=restoreTicked]").disabled = ticked(group).length === 0;
  });
}

if ($("findings")) {
  send("/health/checks").then(({ html }) => showFindings(html, $("findings"), $("verdict")), (error) => {
    $("verdict").textContent = "The checks could not be run.";
    report(error);
  });
}
