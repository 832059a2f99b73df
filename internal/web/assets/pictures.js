// Thumbnails beside a plan's steps, and the twins of the files that it trashes.
import { send } from "./server.js";

const plan = document.getElementById("plan");

// A browser opens few connections to one server, and slow pictures must leave some for the buttons.
const mostLoading = 2;
const wanted = new Set(); // the lines and pages that are near the window, and have no picture yet
const asked = new WeakSet(); // those whose picture has been asked for
let loading = 0;

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function loadNext() {
  const [holder] = wanted;
  if (!holder || loading === mostLoading) return;
  wanted.delete(holder);
  asked.add(holder);
  nearWindow.unobserve(holder);
  loading++;
  const { page } = holder.dataset;
  const image = element("img", {
    className: "thumbnail",
    alt: page ? "This page of the new PDF" : "The file as it is now",
    src: `/plans/${plan.dataset.id}/steps/${page ?? `${holder.querySelector("i").textContent}/picture`}`,
  });
  image.decode().then(() => {
    if (page) holder.prepend(image);
    else holder.firstElementChild.after(image);
    drawTwinPicture(holder);
  }, () => holder.classList.add("no-picture")).finally(() => {
    loading--;
    loadNext();
  });
  loadNext();
}

const nearWindow = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    wanted[isIntersecting && !asked.has(target) ? "add" : "delete"](target);
  }
  loadNext();
}, { rootMargin: "300px" });

// Only the lines of a list that has come near the window are watched, since there may be thousands.
const listsNearWindow = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) watchPicturesIn(target);
}, { rootMargin: "300px" });

function watchPicturesIn(list) {
  for (const holder of list.querySelectorAll("[data-picture], [data-page]")) {
    if (!asked.has(holder)) nearWindow.observe(holder);
  }
}

// watchPictures fetches thumbnails as they come near the window. Call it again once lines have been moved.
export function watchPictures() {
  listsNearWindow.disconnect();
  for (const list of document.querySelectorAll(".steps")) listsNearWindow.observe(list);
}

// drawTwinPicture shows a line's picture again for its twin, which has the same bytes.
function drawTwinPicture(line) {
  const image = line.querySelector(":scope > img");
  const twin = line.querySelector(".twin");
  if (image && twin) twin.prepend(Object.assign(image.cloneNode(), { alt: "The copy that stays" }));
}

// drawTwins says of each trashed file that has been found to have an identical copy where that copy is. It returns
// the numbers of the steps of which the page had said so, and now cannot.
export async function drawTwins() {
  const lines = new Map([...document.querySelectorAll(".steps b.trashed")].map((verb) =>
    [verb.previousElementSibling.textContent, verb.closest("li")]));
  if (lines.size === 0 || !plan.hasAttribute("data-local")) return [];
  const { twins, unfinished, onlineOnly } = await send(`/plans/${plan.dataset.id}/twins`);
  const lost = [...lines].filter(([number, line]) => line.querySelector(".twin") && !(number in twins));
  for (const said of document.querySelectorAll(".twin, #more-twins")) said.remove();
  for (const [number, path] of Object.entries(twins)) {
    const words = element("p", { textContent: "An identical copy stays. It is now at " });
    words.append(element("strong", { className: "name", textContent: path }));
    const twin = element("div", { className: "twin" });
    twin.append(words);
    lines.get(number).append(twin);
    drawTwinPicture(lines.get(number));
  }
  const textContent = [
    unfinished && "Remit ran out of time looking for copies of these files, so there may be more than it shows.",
    onlineOnly && `Remit did not look for copies in ${onlineOnly} online-only ${onlineOnly > 1 ? "items" : "item"}. ` +
      "Download what you want compared.",
  ].filter(Boolean).join(" ");
  if (textContent) {
    const note = element("p", { id: "more-twins", className: "faint aside", textContent });
    lines.values().next().value.closest(".group").append(note);
  }
  return lost.map(([number]) => Number(number));
}
