// The small behaviours that any dashboard page may ask for.
let edited = false;

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
document.addEventListener("click", ({ target }) => target.matches("[data-back]") && history.back());
document.addEventListener("change", ({ target }) => target.closest("[data-submit-on-change]")?.requestSubmit());
document.addEventListener("input", () => (edited = true));
document.addEventListener("ready", () => document.querySelector("#ready").click());

document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { xhr, elt } = event.detail;
  if (new URL(xhr.responseURL).pathname.startsWith("/login/")) {
    event.preventDefault();
    location.reload();
  } else if (edited && xhr.getResponseHeader("HX-Refresh")) {
    // A reload would throw away what is being typed.
    event.preventDefault();
    const reload = Object.assign(document.createElement("a"), { href: "", textContent: "The jobs have ended. Reload." });
    elt.replaceWith(reload);
  }
});

// A poll that fails, while the server restarts, must not be the last.
for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, ({ detail: { elt } }) => {
    if (elt.getAttribute("hx-trigger").startsWith("load delay")) {
      setTimeout(() => htmx.ajax("GET", elt.getAttribute("hx-get"), { source: elt, target: elt, swap: "outerHTML" }), 3000);
    }
  });
}
