// Sorting, paging and filtering change the address, and fetch the rows that belong to it.

let latest;

async function show(address, replace) {
  latest?.abort();
  const { signal } = (latest = new AbortController());
  history[replace ? "replaceState" : "pushState"](null, "", address);
  shown = location.search;
  document.body.classList.add("waiting");
  try {
    const response = await fetch(address, { signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const focused = document.activeElement.id;
    for (const old of document.querySelectorAll("[data-live]")) {
      const scrolled = old.querySelector(".scroll")?.scrollLeft;
      const fresh = page.getElementById(old.id);
      if (!fresh) return location.reload(); // which says what went wrong
      old.replaceWith(fresh);
      fresh.querySelector(".scroll")?.scrollTo(scrolled, 0);
    }
    document.body.classList.remove("waiting");
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  } catch (error) {
    if (!signal.aborted) location.reload();
  }
}

let shown = new URL(location).search.replace(/[?&]token=[^&]*/, "");
addEventListener("popstate", () => location.search !== shown && location.reload());

addEventListener("click", (event) => {
  const link = event.target.closest("a[data-swap]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  show(link.href, false);
});

for (const input of document.querySelectorAll("input.filter")) {
  let timer;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      const address = new URL(location);
      address.searchParams.delete(input.name.replace(/filter$/, "page"));
      address.searchParams.delete(input.name);
      if (input.value) address.searchParams.set(input.name, input.value);
      show(address, true);
    }, 120);
  });
}
