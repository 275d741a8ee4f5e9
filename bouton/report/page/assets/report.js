// Figures are drawn one at a time as they come near the screen, so that the page opens at once.

// A figure grows as it is drawn, so hold a link's target in place until the reader moves on.
let following = true;
addEventListener("hashchange", () => (following = true));
for (const event of ["wheel", "keydown", "pointerdown"]) {
  addEventListener(event, () => (following = false), { passive: true });
}

async function specification(figure) {
  const packed = atob(figure.querySelector("script").textContent);
  const bytes = Uint8Array.from(packed, (character) => character.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(unpacked).json();
}

async function draw(figure) {
  try {
    const { view } = await vegaEmbed(figure.firstElementChild, await specification(figure), {
      renderer: "svg",
      actions: { export: true, source: false, compiled: false, editor: false },
      downloadFileName: figure.id,
      scaleFactor: { png: 2 },
    });
    figure.view = view;
    figure.className = "drawn";
    if (following) document.querySelector(":target")?.scrollIntoView();
  } catch (error) {
    figure.className = "notice";
    figure.textContent = `${figure.id} could not be drawn: ${error}`;
    console.error(error);
  }
}

let queue = Promise.resolve();
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      watcher.unobserve(target);
      queue = queue.then(() => draw(target)).then(() => new Promise((next) => setTimeout(next)));
    }
  },
  { rootMargin: "100% 0px" },
);
document.querySelectorAll("figure").forEach((figure) => watcher.observe(figure));
