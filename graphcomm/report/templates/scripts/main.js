// Shows the page that the address names, and keeps the reader's place.
const main = document.querySelector("main");
const summary = document.getElementById("summary");
const searchBox = document.getElementById("search");
const reportTitle = document.title;
const TAB_OF = { community: "communities", node: "nodes", view: "views", group: "timeline" };

function show() {
  const { page, values } = place();
  main.replaceChildren(h("div", Object.hasOwn(pages, page) ? pages[page](values) : missing("such page")));
  const title = main.querySelector("h1");
  document.title = page === "overview" ? reportTitle : `${title.textContent} · ${reportTitle}`;
  for (const tab of document.querySelectorAll("#tabs a"))
    tab.ariaCurrent = tab.hash === `#${TAB_OF[page] ?? page}` ? "page" : null;
  if (page !== "search" || searchBox.value !== values.q) searchBox.value = page === "search" ? (values.q ?? "") : "";
  scrollTo(0, history.state?.scrolled ?? 0);
  return title;
}

function start() {
  history.scrollRestoration = "manual";
  const remember = () => history.replaceState({ scrolled: scrollY }, "");
  addEventListener("scrollend", remember);
  addEventListener("click", remember, true);
  addEventListener("hashchange", () => Object.assign(show(), { tabIndex: -1 }).focus({ preventScroll: true }));
  let typing;
  const searchNow = () => {
    clearTimeout(typing);
    history[place().page === "search" ? "replaceState" : "pushState"](
      null,
      "",
      address("search", { q: searchBox.value }),
    );
    show();
  };
  searchBox.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(searchNow, 120);
  });
  searchBox.addEventListener("keydown", (event) => {
    if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    searchNow();
    main.querySelector("tbody a")?.[event.key === "Enter" ? "click" : "focus"]();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select")) return;
    event.preventDefault();
    searchBox.focus();
  });
  document.getElementById("bar").hidden = false;
  show();
}

if (Map.groupBy)
  unpack("data").then((packed) => {
    data = JSON.parse(packed);
    start();
  });
else main.append(h("p.warning", "To explore this report, open it in a browser of 2024 or later."));
