// Finding a file among a plan's steps. The matches are listed under the search box and lead to their steps, so no
// step is ever hidden.
import { reveal } from "./steps.js";

const $ = (id) => document.getElementById(id);
const pageSize = 20;
let index; // each step's line with its searchable text, made on first use

// simplify makes a text match whatever its letter case and accents.
const simplify = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function matches(query) {
  index ??= [...document.querySelectorAll(".steps > li > label")].map((label) => ({
    label,
    text: simplify(`${label.querySelector("b").textContent} ${label.querySelector(".name").textContent}`),
  }));
  const words = simplify(query).split(/\s+/).filter(Boolean);
  return words.length === 0 ? [] : index.filter(({ text }) => words.every((word) => text.includes(word)));
}

function goTo(label) {
  document.querySelector(".sought")?.classList.remove("sought");
  const line = label.parentNode;
  line.classList.add("sought");
  reveal(line);
  const box = label.querySelector("input:enabled");
  if (!box) line.tabIndex = -1;
  (box ?? line).focus({ preventScroll: true });
  // Steps are laid out only as they come into view, which moves this one, so scroll again once they are.
  line.scrollIntoView({ block: "center" });
  requestAnimationFrame(() => requestAnimationFrame(() => line.scrollIntoView({ block: "center" })));
}

function row(onClick, ...content) {
  const button = document.createElement("button");
  button.append(...content);
  button.addEventListener("click", onClick);
  const item = document.createElement("li");
  item.append(button);
  return item;
}

function rowOf({ label }) {
  const parts = [...label.querySelectorAll("b, .name, .outcome")].map((part) => part.cloneNode(true));
  if (label.querySelector("input:not(:checked)")) {
    parts.push(Object.assign(document.createElement("small"), { textContent: "unticked" }));
  }
  return row(() => goTo(label), ...parts);
}

// drawMatches lists the first so many steps that match what is in the search box, if the page has one.
export function drawMatches(limit = pageSize) {
  const query = $("find")?.value.trim();
  if (query === undefined || !query && !index) return;
  const found = matches(query);
  const rows = found.slice(0, limit).map(rowOf);
  if (found.length > limit) {
    rows.push(row(() => {
      drawMatches(limit + 10 * pageSize);
      $("found").children[limit].firstChild.focus();
    }, `${(found.length - limit).toLocaleString()} more…`));
  }
  $("found").replaceChildren(...rows);
  $("found").hidden = found.length === 0;
  const counted = found.length === 1 ? "1 step matches." : `${found.length.toLocaleString()} steps match.`;
  const none = "No step names that. A file inside a folder that is moved or trashed as a whole is not listed.";
  $("found-count").textContent = query && (found.length > 0 ? counted : none);
}

$("find")?.addEventListener("input", () => drawMatches());
$("find")?.addEventListener("keydown", ({ key }) => {
  if (key === "Enter") $("found").querySelector("button")?.click();
});
