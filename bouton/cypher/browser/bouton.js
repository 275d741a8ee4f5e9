// Runs in Neo4j Browser's page on the managed server: captions for cells, and the guide's forms.

// A style's caption can only name a property. This one is worked out from the others as Browser
// reads it, so nothing is stored in the graph, and it is never out of date.
Object.defineProperty(Object.prototype, "cellCaption", {
  get() {
    const name = String(this.name ?? "");
    if (!/^\d+$/.test(name)) return name;
    const lastDigits = name.length > 8 ? `…${name.slice(-6)}` : name;
    return [this.type ?? lastDigits, this.side ?? ""].join(" ").trim();
  },
});

// What is typed in a field is read as `bouton query` reads a parameter. Anything that is not of
// the parameter's type makes the query invalid, and never another question.
const quoted = (value) => JSON.stringify(value).replaceAll("\\\\", "\\u005C\\u005C");
const isNumber = (text) => /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text);
const LITERALS = {
  text: quoted,
  texts: (text) => quoted(text.split(",").map((word) => word.trim())),
  integer: (text) => (/^[+-]?\d+$/.test(text) ? `${BigInt(text)}` : "<a whole number>"),
  number: (text) => (isNumber(text) ? `${Number(text)}`.replace(/^-?\d+$/, "$&.0") : "<a number>"),
  boolean: (text) => (/^(true|false)$/i.test(text) ? text.toLowerCase() : "<true or false>"),
};

document.addEventListener("input", ({ target: field }) => {
  const { parameter, type, empty } = field.dataset ?? {};
  if (!parameter) return;
  const text = field.value.trim().replace(/^(["'])([^"']*)\1$/, "$2");
  for (const place of field.closest("details").querySelectorAll(`[data-value="${parameter}"]`)) {
    place.textContent = text ? LITERALS[type](text) : empty;
  }
});

// Browser has shortcuts on keys such as ← and /, which in a field are for editing.
for (const kind of ["keydown", "keyup", "keypress"]) {
  addEventListener(kind, (key) => key.target.dataset?.parameter && key.stopPropagation(), true);
}
