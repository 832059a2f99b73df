// The checkboxes of a plan's steps: which are ticked, and keeping in sight those that are not.

const $ = (id) => document.getElementById(id);

// mostLifted is how many unticked steps are lifted out of a fold. With more, the whole fold opens.
const mostLifted = 100;

export const boxes = [...document.querySelectorAll(".steps input")];
export const numberOf = (box) => Number(box.value);
const boxByNumber = new Map(boxes.map((box) => [box.value, box]));
const membersByGroup = new Map([...document.querySelectorAll("[data-all]")].map((groupBox) =>
  [groupBox, [...groupBox.closest(".group").querySelectorAll(".steps input")]]));
const placeholders = new Map(); // marks where each stale step was, by its line

// foldersOf returns the boxes of the steps that make the folders which a step's item goes in.
function foldersOf(box) {
  const folder = boxByNumber.get(box.dataset.folder);
  return folder ? [folder, ...foldersOf(folder)] : [];
}

// noteTick changes the set of unticked steps for a box that the person has just ticked or unticked. A step that is
// ticked brings back its folders, but not the other steps that had gone with those.
export function noteTick(target, unticked) {
  const changed = membersByGroup.get(target) ?? [target];
  if (!target.checked) {
    for (const box of changed) unticked.add(numberOf(box));
    return;
  }
  const folders = new Set(changed.flatMap(foldersOf).filter((folder) => unticked.has(numberOf(folder))));
  for (const box of boxes) {
    const wentWithFolder = !box.checked && !box.disabled && foldersOf(box).some((folder) => folders.has(folder));
    if (wentWithFolder) unticked.add(numberOf(box));
  }
  for (const box of changed.flatMap((box) => [box, ...foldersOf(box)])) unticked.delete(numberOf(box));
}

// drawSteps unticks the steps that will not run, and gives the reason for each that the person did not untick.
export function drawSteps({ skip, struck = skip, stale = {}, changed = {} }) {
  const chosen = new Set(skip);
  const dropped = new Set(struck);
  const focused = document.activeElement;
  for (const box of boxes) {
    const number = numberOf(box);
    const followed = dropped.has(number) && !chosen.has(number);
    const lacksFolder = followed && number in stale && foldersOf(box).some((folder) => chosen.has(numberOf(folder)));
    box.checked = !dropped.has(number);
    box.disabled = followed && (number in changed || !lacksFolder);
    const sideEffect = number in stale ? "It depends on a step that will not run." : "No step that is left needs it.";
    const why = changed[number] ?? (followed ? sideEffect : "");
    if (why && !box.checked) box.parentNode.dataset.why = why;
    else if (box.parentNode.hasAttribute("data-why")) delete box.parentNode.dataset.why;
    if (number in changed || placeholders.size > 0) hold(box.closest("li"), number in changed);
  }
  $("held").hidden = placeholders.size === 0;
  for (const [groupBox, members] of membersByGroup) {
    groupBox.disabled = false;
    groupBox.checked = members.some((box) => box.checked);
    groupBox.indeterminate = groupBox.checked && members.some((box) => !box.checked);
  }
  for (const fold of document.querySelectorAll(".fold:not([open])")) uncover(fold);
  if (document.activeElement !== focused) focused.focus({ preventScroll: true }); // its line has moved
}

// hold moves a stale step's line to the top of the page, or puts back one that can run again.
function hold(line, isStale) {
  if (isStale && !placeholders.has(line)) {
    placeholders.set(line, new Comment());
    line.replaceWith(placeholders.get(line));
    $("held").querySelector(".steps").append(line);
  } else if (!isStale && placeholders.has(line)) {
    placeholders.get(line).replaceWith(line);
    placeholders.delete(line);
  }
}

// uncover brings the unticked steps of a closed fold into sight, or opens it if they are many.
function uncover(fold) {
  const unticked = fold.querySelectorAll("input:not(:checked)");
  if (unticked.length > mostLifted) fold.open = true;
  else fold.previousElementSibling.append(...[...unticked].map((box) => box.closest("li")));
}

// A fold that the person closes gives up its unticked steps, or else says how many it has.
for (const fold of document.querySelectorAll(".fold")) {
  fold.addEventListener("toggle", () => {
    const count = fold.open ? 0 : fold.querySelectorAll("input:not(:checked)").length;
    if (count > mostLifted) fold.firstElementChild.dataset.unticked = count.toLocaleString();
    else delete fold.firstElementChild.dataset.unticked;
    if (count > 0 && count <= mostLifted) uncover(fold);
  });
}

// reveal opens whatever folds an element away.
export function reveal(element) {
  element.closest("details")?.setAttribute("open", "");
}
