// The pieces that pages are made of. Users' text goes in as text nodes, never as markup.
const FIRST_ROWS = 15;
const MORE_ROWS = 100;

/** An element, as in h("p.hint", "text") or h("a", { href }, "text"). Empty children are skipped. */
function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element[key] = value;
    else if (value != null && value !== false) element.setAttribute(key, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const whole = (count) => count.toLocaleString("en");
const fixed = (value, places = 2) => (value == null ? "" : value.toFixed(places).replace(/^-(?=[0.]+$)/, ""));
const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;
const joined = (items, between = ", ") => items.map((item, at) => [at > 0 && between, item]);

/** A whole percentage that never rounds some to none, or most to all. */
function percent(share) {
  const rounded = Math.round(100 * share);
  return rounded === 0 && share > 0 ? "<1%" : rounded === 100 && share < 1 ? ">99%" : `${rounded}%`;
}

// The address holds the whole place, as in #community?id=12&members=115.
const address = (page, values = {}) => `#${page}?${new URLSearchParams(values)}`.replace(/\?$/, "");
function place() {
  const [page, query] = location.hash.slice(1).split(/\?(.*)/s);
  return { page: page || "overview", values: Object.fromEntries(new URLSearchParams(query)) };
}

/** A part of the page that depends on the address. `make` gets its values, and a function that sets some. */
function live(make) {
  const holder = h("div");
  const fill = () => holder.replaceChildren(h("div", make(place().values, set)));
  function set(values) {
    history.replaceState(history.state, "", address(place().page, { ...place().values, ...values }));
    const focused = document.activeElement.dataset.control;
    fill();
    holder.querySelector(`[data-control="${focused}"]`)?.focus({ preventScroll: true });
  }
  fill();
  return holder;
}

const colourOf = (id) => data.facts.colours[community(id)?.colour] ?? "#9aa5b1";
const leaderName = (leader, short) => {
  const node = typeof leader === "number" ? nodes()[leader] : { name: leader };
  return ((short && node.label) || node.name).replace(/^\d+$/, "node $&"); // Bare, it reads as an id or a size.
};

/** A few words that tell a community from the others. */
function caption({ keywords = [], leaders = [] }, count = 3, short = false) {
  const names = leaders.slice(0, Math.max(count - 1, 1)).map((leader) => leaderName(leader, short));
  return (keywords.length ? keywords.slice(0, count) : names).join(", ");
}

function tag(id, ...rest) {
  if (id === NONE) return h("span.quiet", "none");
  const dot = h("span.id", { style: `--colour:${colourOf(id)}` }, id);
  return h("a.tag", { href: address("community", { id }) }, dot, rest);
}
const named = (id, count = 3) =>
  tag(id, " ", community(id) ? caption(community(id), count) : hasEnded(id) && h("span.quiet", "(ended)"));
const withShare = ({ community: id, share }) => [named(id, 2), h("span.quiet", `\u00a0(${percent(share)})`)];
const nodeLink = (node) => h("a", { href: address("node", { id: keyOf(node) }) }, node.name);
const viewLink = (view) => h("a", { href: address("view", { name: view.name }) }, view.name);
const leaderLink = (leader) => (typeof leader === "number" ? nodeLink(nodes()[leader]) : leader);
const hint = (...text) => h("p.hint", text);
const section = (title, ...children) => h("section", h("h2", title), children);
const pair = (...children) => h("div.pair", children);
const heading = (title, ...text) => h("header", h("h1", title), text.length > 0 && h("p.finding", text));
const meter = (share, text) => h("span.meter", h("i", { style: `--share:${share}` }), h("span", text));

/** From rows of a name, a value and what it means. */
function tiles(...rows) {
  const tile = ([name, value, meaning]) => h("div", h("dt", name), h("dd", value), meaning && h("dd.hint", meaning));
  return h("dl.tiles", rows.filter(Boolean).map(tile));
}

function trail(path) {
  const top = h("a", { href: address("communities", { level: "top" }) }, "Top of the tree");
  const steps = [top, ...path.map((each) => tag(each.id, h("span.quiet", ` (${whole(each.size)})`)))];
  return h("nav.trail", { "aria-label": "Place in the tree" }, joined(steps, " › "));
}

/** Says so where the page holds only some. */
function leftOut(held, total, what, which = "the best connected") {
  const words = held ? `holds ${whole(held)} of the ${whole(total)} ${what}, ${which}` : `has no room for the ${what}`;
  return held < total && h("p.hint.cut", `This page ${words}.`);
}

const text = (title, cell, sort) => ({ title, cell, sort, kind: "words" });
const brief = (title, cell) => ({ title, cell, kind: "brief" });
const number = (title, sort, format = whole) => ({
  title,
  sort,
  cell: (row) => format(sort(row), row),
  kind: "number",
});
const decimal = (title, sort, places = 2) => number(title, sort, (value) => fixed(value, places));

/** A table that grows on request and sorts by its numbers. `key` names its state in the address. */
function table(key, rows, columns, otherwise = "There are none.", firstRows = FIRST_ROWS) {
  if (!rows.length) return h("p.quiet", otherwise);
  columns = columns.filter(Boolean);
  return live((values, set) => {
    const order = Number(values[`${key}.by`]) || 0; // A column's number from 1, negative for descending.
    const value = columns[Math.abs(order) - 1]?.sort;
    const sorted = value ? largestFirst(rows, (row) => -Math.sign(order) * value(row)) : rows;
    const count = Math.max(Number(values[key]) || 0, rows.length < firstRows + 6 ? rows.length : firstRows);
    const head = ({ title, sort, kind }, at) => {
      const state = { [at + 1]: "ascending", [-at - 1]: "descending" }[order];
      const onclick = () => set({ [`${key}.by`]: state === "descending" ? at + 1 : -at - 1 });
      const sorts = sort && rows.length > 2;
      const label = sorts ? h("button", { onclick, "data-control": `${key}-${at}` }, title) : title;
      return h(`th.${kind}`, { scope: "col", "aria-sort": state }, label);
    };
    const cells = (row) => columns.map(({ title, cell, kind }) => h(`td.${kind}`, { "data-title": title }, cell(row)));
    const grow = () => {
      set({ [key]: count + Math.max(MORE_ROWS, count) });
      document.getElementById(key).tBodies[0].rows[count].querySelector("a")?.focus({ preventScroll: true });
    };
    const body = sorted.slice(0, count).map((row) => h("tr", cells(row)));
    return [
      h("table.cards", { id: key }, h("thead", h("tr", columns.map(head))), h("tbody", body)),
      count < rows.length &&
        h("div.more", h("button", { onclick: grow }, "Show more"), `${whole(count)} of ${whole(rows.length)}`),
    ];
  });
}

function communityTable(key, rows, otherwise) {
  const has = (column) => column in data.communities;
  return table(
    key,
    rows,
    [
      text("Community", (each) => (has("keywords") ? named(each.id, 4) : tag(each.id))),
      has("leaders") && text("Leaders", (each) => joined(each.leaders.slice(0, 3).map(leaderLink))),
      has("views") &&
        data.facts.views > 1 &&
        text("Mostly in", (each) => joined(each.views.slice(0, 2).map((view) => viewLink(views()[view])))),
      number("Members", (each) => each.size),
      rows.some((each) => each.parts) &&
        number(
          "Parts",
          (each) => each.parts,
          (count) => count && whole(count),
        ),
      has("conductance") && decimal("Conductance", (each) => each.conductance),
      decimal("Confidence", (each) => each.confidence),
    ],
    otherwise,
  );
}

const nodeColumn = text("Node", (node) => [
  nodeLink(node),
  namesakes(node.name) > 1 && h("span.quiet", ` ${keyOf(node)}`),
]);
const nodesNamed = grouped(() => nodes().filter((node) => node.key), "name");
const namesakes = (name) => nodesNamed(name).length;
const mainColumn = text("Community", (node) => named(node.main));
const confidenceColumn = decimal("Confidence", (node) => node.confidence);
