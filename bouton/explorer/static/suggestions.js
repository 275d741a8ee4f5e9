// Suggestions under each input with data-suggest: "go" opens a page, "cell" fills in the one name,
// and "cells" the last of several.

const LAST_WORD = /[^\s,"]*$/;

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function suggestFor(input) {
  const mode = input.dataset.suggest;
  const list = element("ul", "suggestions", "");
  Object.assign(list, { id: `${input.id}-suggestions`, role: "listbox", hidden: true });
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  input.setAttribute("aria-controls", list.id);
  input.after(list);
  let found = [], place = -1, latest;

  function show(suggestions) {
    found = suggestions;
    list.replaceChildren(...found.map(option));
    list.hidden = !found.length;
    input.ariaExpanded = String(!list.hidden);
    mark(-1);
  }

  function option(suggestion, number) {
    const item = Object.assign(element("li", "", ""), { id: `${list.id}-${number}`, role: "option" });
    item.append(
      element("span", "kind", suggestion.kind),
      element("b", "", suggestion.name),
      element("small", "", suggestion.about),
    );
    item.addEventListener("mousedown", (event) => {
      event.preventDefault(); // so that the input keeps the focus
      choose(suggestion);
    });
    return item;
  }

  function mark(number) {
    place = number;
    [...list.children].forEach((item, each) => (item.ariaSelected = String(each === place)));
    input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
  }

  function close() {
    latest?.abort();
    show([]);
  }

  function choose(suggestion) {
    close();
    if (mode === "go") return location.assign(suggestion.address);
    input.value =
      mode === "cell" ? suggestion.name : input.value.replace(LAST_WORD, () => `${suggestion.word} `);
    if (input.form.matches(".filters")) input.form.requestSubmit();
  }

  input.addEventListener("input", async () => {
    const text = mode === "cells" ? input.value.match(LAST_WORD)[0] : input.value.trim();
    if (!text) return close();
    latest?.abort();
    mark(-1);
    const { signal } = (latest = new AbortController());
    try {
      const response = await fetch(`/suggestions?${new URLSearchParams({ q: text })}`, { signal });
      show(await response.json());
    } catch {
      if (!signal.aborted) show([]);
    }
  });

  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (list.hidden || !(step || event.key === "Escape" || (event.key === "Enter" && place >= 0))) return;
    event.preventDefault();
    if (step) mark(((place + 1 + step + found.length + 1) % (found.length + 1)) - 1);
    else if (event.key === "Enter") choose(found[place]);
    else close();
  });
  input.addEventListener("blur", close);
}

document.querySelectorAll("input[data-suggest]").forEach(suggestFor);
