// Figures are drawn one at a time, those near the screen first, so that the page opens at once.

// A figure grows as it is drawn, so hold a link's target in place until the reader moves on.
let following = true;
addEventListener("hashchange", () => (following = true));
for (const event of ["wheel", "keydown", "pointerdown"]) {
  addEventListener(event, () => (following = false), { passive: true });
}

const waiting = new Map();

async function draw(figure) {
  const specification = waiting.get(figure);
  waiting.delete(figure);
  const target = document.querySelector(":target");
  const held = following && target && distanceFromScreen(target) === 0;
  try {
    const { view } = await vegaEmbed(figure.firstElementChild, specification, {
      renderer: "svg",
      actions: { export: true, source: false, compiled: false, editor: false },
      downloadFileName: figure.id,
      scaleFactor: { png: 3 },
    });
    figure.view = view;
    figure.className = "drawn";
    const { hint, listed } = specification.usermeta ?? {};
    if (hint) figure.append(element("figcaption", {}, hint));
    view.addEventListener("click", (_, item) => follow(figure, item?.datum ?? {}));
    if (listed) listBox(figure, listed);
    if (held && following) target.scrollIntoView();
  } catch (error) {
    figure.className = "notice";
    figure.textContent = `${figure.id} could not be drawn: ${error}`;
    console.error(error);
  }
}

// A click on a cell looks it up, and one on a cavity's key gives the command that opens it.
function follow(figure, { key, name, partner }) {
  if (key) {
    const command = element("code", {}, `bouton browse cavity -p key=${key}`);
    figure.querySelector("figcaption").replaceChildren(command);
    figure.querySelector("figcaption").className = "command";
    getSelection().selectAllChildren(command);
  } else if (canLookUp.has(name ?? partner)) {
    location.hash = `#cell=${encodeURIComponent(name ?? partner)}`;
  }
}

// Under the figure, a table of these fields of every point in the dragged box.
function listBox(figure, fields) {
  const list = figure.appendChild(element("div", { className: "boxed" }));
  function update() {
    const spans = Object.entries(figure.view.signal("box"));
    const inside = (row) =>
      spans.every(([field, ends]) => Math.min(...ends) <= row[field] && row[field] <= Math.max(...ends));
    const points = [...figure.querySelector(".mark-symbol.role-mark").children];
    const rows = spans.length ? points.map((point) => point.__data__.datum).filter(inside) : [];
    const columns = fields.map((field) => [field, (row) => row[field]]);
    list.replaceChildren(
      ...(spans.length ? [element("p", {}, `${counted(rows.length, "partner")} in the box`)] : []),
      ...(rows.length ? [table(rows, columns, true)] : []),
    );
  }
  const soon = () => setTimeout(update);
  figure.view.addSignalListener("box", soon);
  figure.addEventListener("change", soon);
}

function distanceFromScreen(figure) {
  const { top, bottom } = figure.getBoundingClientRect();
  return Math.max(0, top - innerHeight, -bottom);
}

async function drawAll() {
  const figures = [...document.querySelectorAll("figure")];
  await Promise.all(figures.map(async (figure) => waiting.set(figure, await unpacked(figure))));
  while (waiting.size) {
    await draw([...waiting.keys()].sort((a, b) => distanceFromScreen(a) - distanceFromScreen(b))[0]);
    await new Promise((next) => setTimeout(next, 20));
  }
}
drawAll();

// Drawing waits for nothing outside the page, so it ends before the browser lays out the sheets.
addEventListener("beforeprint", () => [...waiting.keys()].forEach(draw));
