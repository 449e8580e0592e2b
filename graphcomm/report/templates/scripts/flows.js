// How some nodes regroup from view to view, in the views that the reader chooses.
const FLOW_COLUMNS = 4;
const SMALLEST_BLOCK = 0.02; // As a share of the nodes. Smaller groups are pooled.

/** From a map of node to community id. */
function flows(groups, whose) {
  const byIndex = new Map([...groups].map(([node, id]) => [node.index, id]));
  const present = (view) => data.viewLabels[view.index].node.filter((node) => byIndex.has(node));
  const held = views().map((view) => ({ view, members: present(view) }));
  const fullest = largestFirst(held, (each) => each.members.length * (each.view.weight + 0.01)).filter(
    (each) => each.members.length,
  );
  // Views that are steps, numbers or dates keep their order.
  const ordered = data.viewOrder.map((view) => held[view]).filter((each) => each.members.length);
  const choices = [...new Set([...ordered, ...fullest])];
  const first = choices.filter((each) => fullest.slice(0, isNarrow() ? 2 : 3).includes(each));
  if (!data.agreement.views || choices.length < 2 || groups.size < 4) return null;
  const body = live((values, set) => {
    const names = Array.from({ length: FLOW_COLUMNS }, (_, at) => values[`view${at + 1}`] ?? first[at]?.view.name);
    const select = (name, at) =>
      h(
        "select",
        {
          "aria-label": `View ${at + 1}`,
          "data-control": `view${at}`,
          onchange: (event) => set({ [`view${at + 1}`]: event.target.value }),
        },
        h("option", { value: "" }, "(none)"),
        choices.map(({ view, members }) =>
          h("option", { value: view.name, selected: view.name === name }, `${view.name} (${whole(members.length)})`),
        ),
      );
    const chosen = names.map((name) => choices.find((each) => each.view.name === name)?.view).filter(Boolean);
    const presence = (node) => chosen.filter((view) => partitionOf(view).has(node)).length;
    const followed = [...byIndex.keys()].filter((node) => presence(node) >= Math.min(Math.max(chosen.length, 1), 2));
    return [
      h("div.controls", names.map(select)),
      followed.length
        ? [
            hint(
              `${counted(followed.length, "node")} followed${chosen.length > 1 ? ": those in two or more of these views" : ""}. “Small” pools the smallest groups, and “absent” those outside a view.`,
            ),
            h(
              "div.columns",
              h("span", "Consensus"),
              chosen.map((view) => h("span", viewLink(view))),
            ),
            alluvial(followed, byIndex, chosen),
            legend(followed.map((node) => byIndex.get(node))),
          ]
        : h("p.quiet", "These views share none of the nodes. Choose others."),
    ];
  });
  return section(
    "From view to view",
    hint(
      `How ${whose} regroup. A block is a group in that view's own partition: a ribbon that forks is a split, and a block of two colours is a merger.`,
    ),
    leftOut([...byIndex.keys()].filter((node) => explained().has(node)).length, groups.size, "nodes' partitions"),
    body,
  );
}

function alluvial(followed, homes, chosen) {
  const ids = largestFirst([...Map.groupBy(followed, (node) => homes.get(node))], ([, some]) => some.length).map(
    ([id]) => id,
  );
  const ranks = new Map(ids.map((id, rank) => [id, rank]));
  const rankOf = (node) => ranks.get(homes.get(node));
  const dimension = (labels) => {
    const groups = Map.groupBy(followed, (node) => labels.get(node));
    const isSmall = (id) => groups.get(id).length < SMALLEST_BLOCK * followed.length;
    const block = (id) => (id === undefined ? "absent" : isSmall(id) ? "small" : `group ${id}`);
    const blocks = [...Map.groupBy(followed, (node) => block(labels.get(node)))];
    const height = ([name, some]) =>
      ({ absent: ids.length + 1, small: ids.length })[name] ?? sum(some, rankOf) / some.length;
    const order = largestFirst(blocks, (each) => -height(each)).map(([name]) => name);
    return {
      label: " ",
      values: followed.map((node) => block(labels.get(node))),
      categoryarray: order,
      ticktext: order.map((name) => (name.startsWith("group") ? " " : name)),
    };
  };
  const colours = [...ids, ids.at(-1)].map((id, rank) => [rank / ids.length, colourOf(id)]);
  const trace = {
    type: "parcats",
    dimensions: [homes, ...chosen.map(partitionOf)].map(dimension),
    arrangement: "fixed",
    hoveron: "color",
    hoverinfo: "count",
    line: { shape: "hspline", color: followed.map(rankOf), colorscale: colours, cmin: 0, cmax: ids.length },
  };
  return chart("Groups from view to view", 420, () => ({
    traces: [trace],
    layout: { margin: { l: 8, r: 8, t: 4, b: 4 } },
  }));
}
