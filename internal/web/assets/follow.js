// Keeping a page true while things are decided elsewhere.
import { report, send } from "./server.js";

const $ = (id) => document.getElementById(id);
const interval = 2000;

export const busy = () => document.body.ariaBusy === "true";

// follow calls look every little while, and when the person comes back to the page. If that keeps failing, the page
// says why, since it may no longer be true.
export function follow(look) {
  let failures = 0, looking = false, said;
  async function lookOnce() {
    if (looking || busy() || document.hidden) return;
    looking = true;
    try {
      await look();
      if (said && $("problem").textContent === said) report();
      failures = 0;
      said = undefined;
    } catch (error) {
      const shown = $("problem").textContent; // which stays, if it is the outcome of something that the person did
      if (++failures > 1 && (!shown || shown === said)) report({ message: said = error.message });
    }
    looking = false;
  }
  setInterval(lookOnce, interval);
  document.addEventListener("visibilitychange", lookOnce);
  addEventListener("focus", lookOnce);
}

// focusSelector returns a selector that finds the focused control again once the page is drawn afresh, or "".
export function focusSelector() {
  const focused = document.activeElement;
  if (focused.id) return `#${CSS.escape(focused.id)}`;
  if (focused.matches(".steps input")) return `.steps input[value="${focused.value}"]`;
  if (!focused.matches("#decide *, .card *")) return "";
  const { do: action, id } = focused.dataset;
  return `[data-do="${action}"]${id ? `[data-id="${id}"]` : ""}`;
}

// drawWaiting puts a new list of cards in place. A card that is in view stays where it is, and keeps the focus.
function drawWaiting(list, { version, html }) {
  const focused = list.contains(document.activeElement) && focusSelector();
  const cards = () => [...list.querySelectorAll(".card")];
  const tops = new Map(cards().map((card) => [card.dataset.id, card.getBoundingClientRect().top]));
  const scrolled = scrollY > 0;
  list.innerHTML = html; // from the same templates as the page
  list.dataset.version = version;

  const anchor = cards().find((card) => tops.get(card.dataset.id) >= 0);
  if (scrolled && anchor) scrollBy(0, anchor.getBoundingClientRect().top - tops.get(anchor.dataset.id));
  if (focused) (list.querySelector(focused) ?? list).focus({ preventScroll: true });
  const count = cards().length;
  $("arrivals").textContent = count === 1 ? "1 plan is waiting." : `${count} plans are waiting.`;
}

if ($("waiting")) {
  follow(async () => {
    const update = await send(`/${location.search}`, { version: $("waiting").dataset.version });
    if (update.html && !busy()) drawWaiting($("waiting"), update);
  });
}
