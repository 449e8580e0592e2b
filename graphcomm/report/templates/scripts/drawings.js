// Drawings of nodes and edges, and the map of the communities.

/** Marks have a label, tip, link, colour, group and size. Links have ends a and b, and a weight. */
function network(description, marks, links, { discs = false } = {}) {
  const height = Math.round(Math.min(isNarrow() ? 680 : 600, 170 + 65 * Math.sqrt(marks.length)));
  const typical = largestFirst(links, (link) => link.weight)[links.length >> 1]?.weight;
  for (const link of links) {
    link.strength = Math.min(Math.sqrt(link.weight / typical), 3);
    link.isInside = marks[link.a].group === marks[link.b].group;
    link.length = (link.isInside || discs ? 1 : 2.4) / Math.sqrt(Math.max(link.strength, 0.05));
  }
  const embedded = once(() => embed(marks.length, links));
  return chart(description, height, (width) => {
    const [total, most] = [sum(marks, (mark) => mark.size) || 1, Math.max(...marks.map((mark) => mark.size)) || 1];
    const largest = Math.min(
      Math.sqrt(((discs ? 0.13 : 0.05) * width * height * most) / total / Math.PI),
      discs ? 56 : 15,
    );
    for (const mark of marks) mark.radius = Math.max(largest * Math.sqrt(mark.size / most), isNarrow() ? 4 : 5);
    // Where there is room for all labels, a mark and its label move as one box.
    const isRoomy =
      sum(marks, (mark) => Math.max(textWidth(mark.label), 2 * mark.radius) * (2 * mark.radius + 20)) <
      0.62 * width * height;
    const boxes = marks.map(({ label, radius }) =>
      isRoomy ? { x: Math.max(radius, textWidth(label) / 2) + 4, y: radius + 14 } : { x: radius + 2, y: radius + 2 },
    );
    const points = fit(embedded(), boxes, width, height - 16).map(({ x, y }) => ({ x, y: y + 16 }));
    const column = (value) => marks.map(value);
    const at = { x: points.map((p) => p.x), y: points.map((p) => p.y) };
    const styles = Map.groupBy(
      links,
      (link) => `${link.isInside ? marks[link.a].colour : GREY} ${Math.round(link.strength * 2)}`,
    );
    const lines = [...styles].map(([style, some]) => {
      const [color, grade] = style.split(" ");
      const ends = (axis) => some.flatMap(({ a, b }) => [at[axis][a], at[axis][b], null]);
      const opacity = (0.14 + 0.1 * grade) * Math.min(1, 0.4 + 400 / links.length);
      return {
        x: ends("x"),
        y: ends("y"),
        mode: "lines",
        line: { color, width: 0.5 + 0.35 * grade },
        opacity,
        hoverinfo: "skip",
      };
    });
    const dots = {
      ...at,
      mode: "markers+text",
      hoverinfo: "text",
      hovertext: column((mark) => mark.tip),
      customdata: column((mark) => mark.link),
      text: column(({ group, radius }) => (discs && textWidth(group) < 1.8 * radius ? group : "")),
      textfont: { weight: 600 },
      marker: {
        size: column((mark) => 2 * mark.radius),
        color: column((mark) => mark.colour),
        opacity: 1,
        line: { width: 1 },
      },
    };
    const labels = (shown) => legible(marks, shown, width).map(plain);
    const names = {
      ...at,
      mode: "markers+text",
      text: labels(points),
      textposition: "bottom center",
      hoverinfo: "skip",
      marker: { size: column((mark) => 1.6 * mark.radius), opacity: 0 },
    };
    const axis = (length) => ({ visible: false, range: [0, length], autorange: false });
    const relabel = (holder) => () => {
      const [[left, right], [bottom, top]] = [holder.layout.xaxis.range, holder.layout.yaxis.range];
      const zoomed = points.map((p) => ({
        x: ((p.x - left) / (right - left)) * width,
        y: ((p.y - bottom) / (top - bottom)) * height,
      }));
      Plotly.restyle(holder, { text: [labels(zoomed)] }, lines.length + 1);
    };
    return {
      traces: [...lines, dots, names],
      layout: { xaxis: axis(width), yaxis: axis(height), dragmode: matchMedia("(pointer: fine)").matches && "zoom" },
      on: (holder) => ({ plotly_relayout: relabel(holder) }),
    };
  });
}

const communityTip = (each) =>
  tip(
    `Community ${each.id}: ${counted(each.size, "member")}`,
    each.keywords?.join(", "),
    caption({ leaders: each.leaders }, 4),
  );

function communityMap() {
  const marks = data.map.ids
    .map(community)
    .map((each) => ({
      label: caption(each, isNarrow() ? 1 : 2, true),
      tip: communityTip(each),
      link: address("community", { id: each.id }),
      colour: colourOf(each.id),
      group: each.id,
      size: each.size,
    }));
  const links = data.map.links.map(([a, b, weight]) => ({ a, b, weight }));
  return network("Map of the communities", marks, links, { discs: true });
}

/** From a map of node to community id: the nodes whose ties the page holds, or all, and the ties among them. */
function drawing(groups, total = groups.size, isHeld = (node) => explained().has(node.index)) {
  const held = [...groups.keys()].filter(isHeld);
  const drawn = held.slice(0, data.facts.drawn);
  if (held.length < Math.min(total, 20, Math.max(groups.size, 2)))
    return h(
      "p.hint.cut",
      'This page has no room for these edges. In Python, plot("graph", community=id) draws any community.',
    );
  const rows = new Map(drawn.map((node, row) => [node.index, row]));
  const marks = drawn.map((node) => ({
    label: node.label || node.name,
    link: address("node", { id: keyOf(node) }),
    group: groups.get(node),
    colour: colourOf(groups.get(node)),
    tip: tip(
      node.name,
      groups.get(node) !== NONE && `Community ${groups.get(node)}`,
      `Confidence ${fixed(node.confidence)}`,
    ),
    size: 0,
  }));
  const links = new Map();
  drawn.forEach((node, a) => {
    for (const { other, weight } of tiesOf(node.index)) {
      const b = rows.get(other);
      if (b !== undefined && weight > 0) links.set(Math.min(a, b) * drawn.length + Math.max(a, b), { a, b, weight });
    }
  });
  for (const { a, b, weight } of links.values()) for (const end of [a, b]) marks[end].size += weight;
  return [
    hint(
      drawn.length < total &&
        `${whole(drawn.length)} of ${whole(total)} are drawn: the best connected${data.hasAllTies ? "" : " whose edges this page holds"}. `,
      "A node's area shows its ties in the drawing. Click one to open it.",
      h("span.mouse", " Drag to zoom in, and double-click to go back."),
    ),
    network("Nodes and edges", marks, [...links.values()]),
    legend(marks.map((mark) => mark.group)),
  ];
}

function legend(ids) {
  const keys = largestFirst([...Map.groupBy(ids, (id) => id)], ([, some]) => some.length).slice(
    0,
    data.facts.colours.length,
  );
  return (
    keys.length > 1 &&
    h(
      "p.legend",
      keys.map(([id]) => named(id, 2)),
    )
  );
}
