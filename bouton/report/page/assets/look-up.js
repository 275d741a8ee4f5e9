// Looking up a cell's partners, signs and cavities. `look_up.py` writes the data.

const SIGNS = { 1: "+ excitatory", [-1]: "− inhibitory", 0: "unsigned" };
const SIGN_CLASSES = { 1: "excitatory", [-1]: "inhibitory", 0: "unsigned" };
const MOST_MATCHES = 40;

const sum = (rows) => rows.reduce((total, row) => total + row.weight, 0);
const percent = (share) => (share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);

function howKnown(basis, confidence) {
  if (basis === "manual") return " (set by a person)";
  if (basis === "class") return " (established for its class)";
  if (!["consensus", "type", "prediction"].includes(basis)) return "";
  return confidence === null ? " (predicted)" : ` (predicted, confidence ${confidence.toFixed(2)})`;
}

function readCells({ cells, carried }) {
  const known = carried && new Set(carried);
  return cells.map(([name, type, side, released, basis, confidence, post, upstream, pre, downstream], place) => ({
    ...{ name, type, side, place },
    transmitter: released && `${released}${howKnown(basis, confidence)}`,
    counted: { inputs: Math.max(post, upstream), outputs: Math.max(pre, downstream) },
    carried: !known || known.has(place),
  }));
}

// A numeric id says nothing, so its type and side follow it.
function described({ name, type, side }) {
  const facts = [type, side].filter(Boolean).join(", ");
  return facts && /^\d+$/.test(name) ? `${name} (${facts})` : name;
}

function linkTo(cell, text = cell.name) {
  const href = `#cell=${encodeURIComponent(cell.name)}`;
  return cell.carried ? element("a", { href }, text) : element("span", {}, text);
}

const listOf = (cells) =>
  cells.flatMap((cell, place) => [place ? ", " : "", linkTo(cell, described(cell))]);

function partnersOf(cell, cells, connections) {
  const found = { inputs: [], outputs: [], gaps: [] };
  for (const [gap, pre, sign, basis, posts, weights] of connections) {
    posts.forEach((post, place) => {
      const add = (to, other) => to.push({ partner: cells[other], weight: weights[place], sign, basis });
      if (pre === cell.place) add(gap ? found.gaps : found.outputs, post);
      if (post === cell.place && !(gap && pre === post)) add(gap ? found.gaps : found.inputs, pre);
    });
  }
  for (const rows of Object.values(found)) {
    rows.sort((a, b) => b.weight - a.weight || a.partner.place - b.partner.place);
  }
  return found;
}

function partnerColumns(rows) {
  const facts = [["Type", (row) => row.partner.type], ["Side", (row) => row.partner.side]];
  return [
    ["Partner", (row) => row.partner.name, (row) => linkTo(row.partner)],
    ...facts.filter(([, value]) => rows.some(value)),
    ["Weight", (row) => row.weight],
  ];
}

const signed = (sign, text) => element("span", { className: SIGN_CLASSES[sign] }, text);

function chemical(title, rows, countedBySource, meanings) {
  if (!rows.length) return [element("h4", {}, `No ${title.toLowerCase()}`)];
  const total = Math.max(sum(rows), countedBySource);
  const share = (weight) => (total ? weight / total : 0);
  const part = (sign, text, weight) => signed(sign, `${text} ${percent(share(weight))}`);
  const balance = [1, -1, 0].map((sign) => part(sign, SIGNS[sign], sum(rows.filter((row) => row.sign === sign))));
  if (total > sum(rows)) balance.push(part(0, "counted by the source but not loaded", total - sum(rows)));
  const bases = [...new Set(rows.map((row) => row.basis))].filter((basis) => (meanings[basis] ?? basis) !== basis);
  const weight = number(Number(sum(rows).toPrecision(12)));
  return [
    element("h4", {}, `${title}: ${counted(rows.length, "connection")}, of weight ${weight}`),
    element("p", { className: "balance" }, "By weight:", ...balance),
    table(rows, [
      ...partnerColumns(rows),
      ["Share", (row) => share(row.weight), (row) => percent(share(row.weight))],
      ["Sign", (row) => SIGNS[row.sign], (row) => signed(row.sign, SIGNS[row.sign])],
      ["Basis", (row) => row.basis],
    ]),
    element("p", { className: "about" }, bases.map((basis) => `${basis}: ${meanings[basis]}`).join(" · ")),
  ];
}

function electrical(rows) {
  if (!rows.length) return [];
  const heading = element("h4", {}, `Gap junctions: ${counted(rows.length, "partner")}`);
  return [heading, table(rows, partnerColumns(rows))];
}

function cavitiesOf(cell, cells, { options, note, listed, outside, rows }) {
  const own = rows.filter((row) => row.at(-1).includes(cell.place));
  own.sort((a, b) => b[1] - a[1] || a[2] - b[2]);
  const members = (row) => row.at(-1).map((each) => cells[each] ?? { name: each });
  const headings = ["Order", "Rank", "Length", "Cliques' weight", "Excitatory", "Inhibitory", "Unsigned"];
  const columns = [
    ["Cells", (row) => members(row)[0].name, (row) => element("p", {}, ...listOf(members(row)))],
    ...headings.map((heading, place) => [heading, (row) => row[place + 1]]),
    ["Key", (row) => row[0]],
  ];
  const title = `Cavities${options ? ` (${options})` : ""}`;
  if (outside.includes(cell.place)) {
    return [element("h4", {}, title), element("p", {}, "This run did not select the cell.")];
  }
  const opening =
    "Length is in cliques, and a connection adds its weight to each clique that holds it. " +
    "The columns of signs count connections. To draw one: bouton browse cavity -p key=KEY";
  return [
    element("h4", {}, listed ? `${title}: ${own.length ? number(own.length) : "none"}` : title),
    element("p", { className: "about" }, note, " ", own.length ? opening : ""),
    ...(own.length ? [table(own, columns)] : []),
  ];
}

function pageOf(cell, cells, data) {
  const { inputs, outputs, gaps } = partnersOf(cell, cells, data.connections);
  const facts = ["type", "side", "transmitter"].filter((key) => cell[key]);
  const notRun = element("p", { className: "about" }, "Cavities have not been computed.");
  const parts = [
    chemical("Inputs", inputs, cell.counted.inputs, data.meanings),
    chemical("Outputs", outputs, cell.counted.outputs, data.meanings),
    electrical(gaps),
    ...data.cavities.map((run) => cavitiesOf(cell, cells, run)),
    data.cavities.length ? [] : [notRun],
  ];
  return [
    element("h3", {}, cell.name),
    element("p", { className: "about" }, facts.map((key) => `${key} ${cell[key]}`).join(" · ")),
    ...parts.filter((part) => part.length).map((part) => element("article", {}, ...part)),
  ];
}

// The cells whose name or type holds the text, in any case: whole names, then whole types, first.
function matching(cells, typed) {
  const text = typed.toLowerCase().replace(/^…/, "");
  const parts = text.replace(/\*+|[^\w\s]/g, (mark) => ({ "*": ".*", "?": "." })[mark[0]] ?? `\\${mark}`);
  const pattern = new RegExp(/[*?]/.test(text) ? `^${parts}$` : parts, "i");
  const unpadded = text.replace(/^([a-z]+)0(\d)$/, "$1$2"); // the worm's VB02 is VB2
  const tests = [
    ({ name }) => name === typed,
    ({ name }) => [text, unpadded].includes(name.toLowerCase()),
    ({ type }) => type?.toLowerCase() === text,
    ({ name, type }) => [name, type].some((word) => word?.toLowerCase().startsWith(text)),
    ({ name, type }) => [name, type].some((word) => word && pattern.test(word)),
  ];
  const carried = cells.filter((cell) => cell.carried);
  return [...new Set(tests.flatMap((test) => carried.filter(test)))];
}

async function startLookUp(section) {
  const data = await unpacked(section);
  const cells = readCells(data);
  cells.forEach((cell) => cell.carried && canLookUp.add(cell.name));
  const [field, matches, page] = ["input", ".matches", ".cell"].map((part) => section.querySelector(part));

  function suggest(most = MOST_MATCHES) {
    const text = field.value.trim();
    const found = text || data.carried ? matching(cells, text) : [];
    const all = { className: "all", onclick: () => suggest(found.length) };
    matches.replaceChildren(
      text && !found.length ? `No cell in this report has a name or type like ${text}.` : "",
      element("span", {}, ...listOf(found.slice(0, most))),
      found.length > most ? element("button", all, `Show all ${number(found.length)}`) : "",
    );
    return found;
  }
  function follow() {
    const name = new URLSearchParams(location.hash.slice(1)).get("cell");
    if (name === null) return;
    const cell = cells.find((each) => each.carried && each.name === name);
    const missing = element("p", { className: "notice" }, `This report has no cell ${name}.`);
    page.replaceChildren(...(cell ? pageOf(cell, cells, data) : [missing]));
    page.scrollIntoView();
  }
  field.oninput = () => (page.replaceChildren(), suggest());
  field.form.onsubmit = (submit) => {
    submit.preventDefault();
    const [first, ...others] = suggest();
    if (first && (!others.length || first.name.toLowerCase() === field.value.trim().toLowerCase())) {
      location.hash = linkTo(first).hash;
      follow();
    }
  };
  addEventListener("hashchange", follow);
  suggest();
  follow();
}

if (document.querySelector("#look-up script")) startLookUp(document.getElementById("look-up"));
