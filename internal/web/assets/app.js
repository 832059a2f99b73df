// The MCP App. It draws the plan in a tool's result, and talks to Remit only by calling tools through the client.

const $ = (id) => document.getElementById(id);
const button = (name) => document.querySelector(`[data-do=${name}]`);

// How long the App follows a plan by itself. After that it looks again whenever it comes back into view.
const followFor = 10 * 60 * 1000;

const standings = {
  approved: "It may run. Nothing has changed yet.",
  applying: "Applying…",
  applied: "Done. To take it back, ask the assistant to undo it.",
  failed: "It failed, and what it had changed was put back.",
  interrupted: "It stopped part-way. Remit’s page shows what is in effect.",
  rejected: "It is closed, and changed nothing.",
  undone: "It has been undone.",
  partly_undone: "Some of it has been undone.",
  expired: "It has expired.",
};

let plan; // as Remit last described it
let reviewURL; // the plan's page, if Remit gave its address
let busy = false;

// Messages to and from the client are JSON-RPC.
const awaited = new Map(); // callbacks, by the id of their request
let lastID = 0;

const notify = (method, params = {}) => parent.postMessage({ jsonrpc: "2.0", method, params }, "*");

function request(method, params) {
  parent.postMessage({ jsonrpc: "2.0", id: ++lastID, method, params }, "*");
  return new Promise((resolve, reject) => awaited.set(lastID, { resolve, reject }));
}

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  if (data.method === "ui/notifications/tool-result") begin(data.params);
  else if (data.method === "ui/notifications/host-context-changed") useTheme(data.params);
  else if (data.method && "id" in data) parent.postMessage({ jsonrpc: "2.0", id: data.id, result: {} }, "*");
  else if (awaited.has(data.id)) {
    const { resolve, reject } = awaited.get(data.id);
    awaited.delete(data.id);
    if (data.error) reject(new Error(data.error.message));
    else resolve(data.result);
  }
});

// call calls one of Remit's tools about the plan, and throws its error without the code.
async function call(name, more = {}) {
  const result = await request("tools/call", { name, arguments: { proposal_id: plan.id, ...more } });
  if (result.isError) throw new Error(result.content[0].text.replace(/^\[\w+\] /, ""));
  return result;
}

function useTheme({ theme } = {}) {
  if (theme) document.documentElement.style.colorScheme = theme;
}

// draw shows the plan that came with a tool's result, if one did.
function draw({ _meta, structuredContent: content }) {
  const next = _meta?.["remit/plan"];
  if (!next) return;
  // The HTML is from Remit's own templates, which escape every name. It is left alone if it is the same, so that
  // the reader keeps their place.
  if (next.html !== plan?.html) $("preview").innerHTML = next.html;
  plan = next;
  reviewURL = (content?.proposal ?? content)?.review_url;

  const needsTerminal = plan.elsewhere && !plan.canOpen && !reviewURL;
  $("standing").textContent = plan.elsewhere ?? standings[plan.state] ?? "Nothing changes until you approve it.";
  if (needsTerminal) {
    $("standing").append(" In a terminal, run ", Object.assign(document.createElement("code"), {
      textContent: plan.command,
    }));
  }
  $("app").dataset.state = plan.state;
  $("app").hidden = false;
  button("open").hidden = !plan.canOpen && !reviewURL;
  button("reject").hidden = button("approveAndApply").hidden = !plan.ticket;
}

const refresh = async (wait = 0) => draw(await call("get_proposal", { wait_seconds: wait }));

// begin draws the result of the call that the App was shown for, and then follows its plan.
async function begin(result) {
  draw(result);
  if (!plan) return;
  try {
    await refresh(); // an old conversation shows an old result
    for (const end = Date.now() + followFor; plan.waiting && Date.now() < end; ) {
      await new Promise((resolve) => setTimeout(resolve, plan.state === "approved" ? 10_000 : 1000));
      const followed = await call("get_proposal", { wait_seconds: 20 });
      if (!busy) draw(followed);
    }
  } catch {
    // A client may refuse the App's calls. What is drawn stays, and a button says what is wrong.
  }
}

// decide spends a ticket on the plan that is in view. Tickets expire, so it asks for a fresh one first.
async function decide(reject) {
  const seen = plan.hash;
  await refresh();
  if (plan.hash !== seen || !plan.ticket) throw new Error("The plan has changed, so nothing was decided.");
  await call("approve_in_client", { ticket: plan.ticket, reject });
}

// tellAssistant says where the plan stands, in case the assistant has stopped waiting for it.
function tellAssistant() {
  const text = `The person decided on ${plan.id} in Remit's App. Its status is now ${plan.state}.`;
  request("ui/update-model-context", { content: [{ type: "text", text }] }).catch(() => {}); // clients may lack it
}

const actions = {
  async approveAndApply() {
    await decide(false);
    $("standing").textContent = standings.applying;
    await call("apply_proposal", { dry_run: false });
    await refresh(20);
    tellAssistant();
  },
  async reject() {
    await decide(true);
    await refresh();
    tellAssistant();
  },
  open: () => plan.canOpen ? call("open_review") : request("ui/open-link", { url: reviewURL }),
};

document.addEventListener("click", async ({ target }) => {
  const action = actions[target.closest("[data-do]")?.dataset.do];
  if (!action || busy) return;
  document.body.ariaBusy = busy = true;
  $("refusal").hidden = true;
  try {
    await action();
  } catch (error) {
    Object.assign($("refusal"), { textContent: error.message, hidden: false });
    await refresh().catch(() => {}); // the first error is the one to show
  }
  document.body.ariaBusy = busy = false;
});

document.addEventListener("visibilitychange", () => {
  if (plan && !busy && !document.hidden) refresh().catch(() => {});
});

const { hostContext } = await request("ui/initialize", {
  appInfo: { name: "remit", version: "1" },
  appCapabilities: {},
  protocolVersion: "2026-01-26",
});
useTheme(hostContext);
notify("ui/notifications/initialized");
new ResizeObserver(() => notify("ui/notifications/size-changed", { height: document.body.offsetHeight }))
  .observe(document.body);
