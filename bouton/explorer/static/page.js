// What every page does: tidy addresses, forms, copying, and a sign that it is waiting.

const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token"); // the cookie has it now
  history.replaceState(null, "", address);
}

for (const form of document.forms) {
  form.addEventListener("formdata", ({ formData }) => {
    for (const [key, value] of [...formData]) if (value === "") formData.delete(key);
  });
}

// Filters apply as they change, and the keyboard stays where it was.
for (const form of document.querySelectorAll("form.filters")) {
  form.addEventListener("change", () => setTimeout(() => form.requestSubmit()));
  form.addEventListener("submit", () => sessionStorage.setItem("focus", document.activeElement.id));
}
document.getElementById(sessionStorage.getItem("focus") || "none")?.focus();
sessionStorage.removeItem("focus");

addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, textarea, select");
  if (event.key === "/" && !typing) {
    event.preventDefault();
    document.getElementById("search").select();
    document.getElementById("search").focus();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && typing) {
    event.target.form?.requestSubmit();
  }
});

addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  await navigator.clipboard.writeText(target.parentElement.querySelector("pre").textContent);
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 1500);
});

addEventListener("submit", () => document.body.classList.add("waiting"));
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']:not([download], [data-swap])");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    document.body.classList.add("waiting");
  }
});
addEventListener("pageshow", () => document.body.classList.remove("waiting"));
