// What the figures and the look-up share. Text reaches the page only through `element`, as text.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function unpacked(holder) {
  const packed = atob(holder.querySelector("script").textContent);
  const bytes = Uint8Array.from(packed, (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 15 });
const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

const canLookUp = new Set();

const FIRST_ROWS = 15;

// A table that sorts by a click on a heading. A column is [heading, value of a row, what to show].
// It starts with its first rows, unless it is `whole`, and is printed with all.
function table(rows, columns, whole = false) {
  const body = element("tbody");
  const more = element("button", { className: "more" }, `Show all ${number(rows.length)}`);
  const kinds = columns.map(([, value]) => (typeof value(rows[0]) === "number" ? "number" : ""));
  function fill() {
    const lines = document.createDocumentFragment();
    for (const row of whole ? rows : rows.slice(0, FIRST_ROWS)) {
      const cells = columns.map(([, value, show], place) => {
        const shown = show?.(row) ?? (kinds[place] ? number(value(row)) : `${value(row) ?? ""}`);
        return element("td", { className: kinds[place] }, shown);
      });
      lines.append(element("tr", {}, ...cells));
    }
    body.replaceChildren(lines);
    more.hidden = whole || rows.length <= FIRST_ROWS;
  }
  const headings = columns.map(([text, value], place) => {
    const button = element("button", { onclick: sort }, text);
    const heading = element("th", { className: kinds[place], scope: "col" }, button);
    function sort() {
      const rising = heading.ariaSort ? heading.ariaSort === "descending" : !kinds[place];
      headings.forEach((other) => (other.ariaSort = null));
      heading.ariaSort = rising ? "ascending" : "descending";
      const text = new Intl.Collator("en", { numeric: true }).compare;
      const order = kinds[place] ? (a, b) => a - b : (a, b) => text(a ?? "", b ?? "");
      rows = [...rows].sort((a, b) => (rising ? 1 : -1) * order(value(a), value(b)));
      fill();
    }
    return heading;
  });
  more.onclick = () => ((whole = true), fill());
  fill();
  const head = element("thead", {}, element("tr", {}, ...headings));
  return element("div", { className: "table" }, element("table", {}, head, body), more);
}

addEventListener("beforeprint", () => {
  document.querySelectorAll("button.more").forEach((button) => button.click());
  document.querySelectorAll("section > details").forEach((details) => (details.open = true));
});

// In a notebook's frame, a plain link to "#…" would load the notebook.
addEventListener("click", (click) => {
  const link = click.target.closest?.("a[href^='#']");
  if (!link || click.ctrlKey || click.metaKey) return;
  click.preventDefault();
  location.hash = link.hash;
});
