// Shows only the conversations that hold every word in the search box.

const box = document.querySelector("input");
const tally = document.querySelector("output");
const rows = Array.from(document.querySelectorAll("li"), (element) => ({
  element,
  text: `${element.textContent} ${element.dataset.words}`.toLowerCase(),
}));

/**
 * @param {string} query
 * @returns {string} What to say of the result.
 */
function filter(query) {
  const words = query.toLowerCase().match(/\S+/g) ?? [];
  for (const { element, text } of rows) {
    element.hidden = !words.every((word) => text.includes(word));
  }
  const shown = rows.filter(({ element }) => !element.hidden).length;
  return words.length > 0 ? `${shown} of ${rows.length}` : "";
}

if (box && tally) {
  // The address keeps the words, so that they are still there on the way back.
  box.value = new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
  tally.value = filter(box.value);
  box.addEventListener("input", () => {
    tally.value = filter(box.value);
    history.replaceState(null, "", `#${new URLSearchParams({ q: box.value })}`);
  });
}
