// Figures come after the rest of the page, and are drawn by the report's copy of Vega.

const SVG = "http://www.w3.org/2000/svg";
const ENLARGED = 1.25;
let vega;

function loadVega() {
  return (vega ??= new Promise((onload, onerror) => {
    const script = Object.assign(document.createElement("script"), { onload, onerror });
    script.src = "/vega.js";
    document.head.append(script);
  }));
}

// Vega's own links cannot be reached by keyboard or opened in a new tab, so labels get real ones.
function linkLabels(figure, links) {
  for (const label of figure.querySelectorAll("svg text")) {
    const datum = label.__data__?.datum ?? {};
    const name = [datum.name, datum.cell, datum.value].find(
      (each) => typeof each === "string" && Object.hasOwn(links, each),
    );
    if (!name || label.getAttribute("stroke")) continue; // a halo lies under its label
    const link = document.createElementNS(SVG, "a");
    link.setAttribute("href", links[name]);
    label.replaceWith(link);
    link.append(label);
  }
}

async function draw(place, { name, spec, links, download }) {
  const figure = document.createElement("figure");
  const chart = document.createElement("div");
  const save = Object.assign(document.createElement("a"), {
    className: "button", href: download, download: "", textContent: "SVG", title: "Download this figure",
  });
  figure.dataset.name = name;
  figure.append(save, chart);
  place.append(figure);
  await vegaEmbed(chart, spec, { renderer: "svg", actions: false });
  const image = chart.querySelector("svg"); // made for a printed page, and so small for a screen
  image.style.width = `${ENLARGED * image.getAttribute("width")}px`;
  linkLabels(chart, links);
}

async function fill(panel) {
  const place = panel.querySelector(".drawn");
  const message = place.firstElementChild;
  try {
    const [response] = await Promise.all([fetch(panel.dataset.figures), loadVega()]);
    if (!response.ok) throw new Error(await response.text());
    const figures = await response.json();
    message.textContent = "There is nothing to draw.";
    if (figures.length) message.remove();
    for (const figure of figures) await draw(place, figure);
  } catch (error) {
    Object.assign(message, { className: "note warning", textContent: error.message });
    place.append(message);
  }
  panel.ariaBusy = "false";
}

document.querySelectorAll("[data-figures]").forEach(fill);
