// The folder chooser. A browser cannot give a folder's path, so Remit lists the folders.
import { send } from "./server.js";

const $ = (id) => document.getElementById(id);

// The folder that is open, and its path as the field has it. A field drops any line break in a name.
let current = { path: "", inField: "" };

const listed = () => [...$("chooser-list").querySelectorAll("button")];

// typedPath returns the path in the field.
function typedPath() {
  const { value } = $("chooser-path");
  return value === current.inField ? current.path : value;
}

// chosenFolder returns the request that adds the folder in the field.
export function chosenFolder() {
  return { path: typedPath(), writes: document.querySelector("#chooser [name=writes]:checked").value };
}

// moveTo gives one folder of the list the focus, and makes it the one that Tab reaches.
function moveTo(button) {
  if (!button) return;
  for (const other of listed()) other.tabIndex = other === button ? 0 : -1;
  button.focus();
}

// browse opens a folder. On the way up, the focus goes to the folder that was just left.
async function browse(to) {
  const { path, name, html } = await send("/folders/browse", { path: to });
  const left = current.path;
  $("chooser-view").innerHTML = html;
  $("chooser-path").value = path;
  $("chooser-path").scrollLeft = $("chooser-path").scrollWidth;
  $("chooser-add").textContent = `Add “${name}”…`;
  current = { path, inField: $("chooser-path").value };
  const inside = listed().filter((button) => !button.matches(".chooser-up"));
  moveTo(inside.find((button) => button.dataset.path === left) ?? inside[0] ?? listed()[0]);
}

function showChooser(shown) {
  $("chooser").hidden = !shown;
  $("open-chooser").hidden = shown;
  $(shown ? "chooser-path" : "open-chooser").focus();
}

export const actions = {
  async openChooser() {
    showChooser(true);
    await browse(current.path);
    $("chooser").scrollIntoView({ block: "nearest" });
  },
  closeChooser: async () => showChooser(false),
  browseTo: ({ path }) => browse(path),
  browseTyped: () => browse(typedPath()),
};

$("chooser-path")?.addEventListener("input", () => {
  $("chooser-add").textContent = "Add the typed folder…";
});

// In the list, the arrows, Home and End move, and a letter goes to the next name that starts with it.
$("chooser-view")?.addEventListener("keydown", (event) => {
  const buttons = listed();
  const at = buttons.indexOf(event.target);
  if (at < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
  const startsWithKey = (button) => button.textContent.toLowerCase().startsWith(event.key.toLowerCase());
  const next = /^\S$/u.test(event.key)
    ? [...buttons.slice(at + 1), ...buttons].find(startsWithKey)
    : buttons[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: buttons.length - 1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  moveTo(next);
});
