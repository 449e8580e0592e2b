// The nodes that deserve a look, and the page of one node.
const rivalOf = (node) => candidatesOf(node.index).find((each) => each.community !== node.main && each.share > 0);
const rivalColumn = text("Next most tied to", (node) => rivalOf(node) && withShare(rivalOf(node)));

pages.nodes = () => {
  const columns = [nodeColumn, mainColumn, data.facts.hasEdges && rivalColumn, confidenceColumn];
  const torn = nodes().filter((node) => node.confidence < 0.995 && community(node.main)?.size > 1);
  return [
    heading(
      "Nodes",
      "A node's ties are its edges in all views, each view counted by its weight. Open a node to see why it is where it is.",
    ),
    leftOut(nodes().length, data.facts.nodes, "nodes", "the best connected of each community"),
    data.bridges &&
      section(
        "Bridging nodes",
        hint("Those with the most weight to a second community. The share is of the node's ties."),
        table(
          "bridges",
          data.bridges.map((node) => nodes()[node]),
          columns,
          "No tie joins two communities.",
        ),
      ),
    further().length > 0 &&
      section(
        "In several communities",
        hint(
          "A node is also in each community that holds more of its ties than chance explains. The shares are of its memberships.",
        ),
        table(
          "several",
          [...new Set(further().map((each) => nodes()[each.node]))],
          [nodeColumn, mainColumn, text("Also a member of", (node) => joined(furtherOf(node.index).map(withShare)))],
        ),
      ),
    section(
      "Least certain nodes",
      hint("The lowest confidence comes first: these are the ones to check by hand."),
      table(
        "uncertain",
        largestFirst(torn, (node) => -node.confidence),
        columns,
        "Every node sits firmly in its community.",
      ),
    ),
    section("All nodes", table("nodes", nodes(), columns)),
  ];
};

pages.node = ({ id = "" }) => {
  const node = nodes().find((each) => keyOf(each) === id);
  if (!node) return missing(`node “${id}”`, nodes().length < data.facts.nodes);
  const move = movesOf(node.index)[0];
  const ties = tiesOf(node.index).map((tie) => ({ ...nodes()[tie.other], weight: tie.weight }));
  const around = [
    node,
    ...ties
      .filter((tie) => tie.weight > 0)
      .slice(0, 60)
      .map((tie) => nodes()[tie.index]),
  ];
  return [
    trail(pathTo(node.home)),
    heading(
      node.name,
      node.main === NONE
        ? "It is in no community, since its own was under the minimum size. "
        : ["In community ", named(node.main), `, with confidence ${fixed(node.confidence)}. `],
      furtherOf(node.index).length > 0 && [
        "It is also a member of ",
        joined(
          furtherOf(node.index).map((each) => named(each.community, 2)),
          " and ",
        ),
        ". ",
      ],
      move && ["It has moved here from ", movedFrom(move), ". "],
      node.key && `Its id is ${node.key}.`,
    ),
    section("Why it is there", explanation(node)),
    nodeThroughTime(node),
    ties.length > 0 && [
      around.length > 1 &&
        section(
          "Its neighbours",
          drawing(byMainCommunity(around), ties.length + 1, () => true),
        ),
      section(
        "Ties",
        hint(
          "A tie's weight adds up its edges, each view counted by its weight.",
          !data.hasAllTies && " This page may hold only the strongest.",
        ),
        table("ties", ties, [nodeColumn, mainColumn, decimal("Weight", (tie) => tie.weight)]),
      ),
    ],
  ];
};

function explanation(node) {
  if (!data.facts.hasEdges) return hint("A saved result has no edges to explain it by.");
  if (!explained().has(node.index))
    return h("p.hint.cut", "This page has no room for this node's ties. In Python, result.explain(node) gives them.");
  const strongest = (id) =>
    tiesOf(node.index)
      .map((tie) => nodes()[tie.other])
      .filter((other) => other.main === id)
      .slice(0, 4);
  const inView = ({ view, weight }) => [viewLink(views()[view]), h("span.quiet", `\u00a0${weight}`)];
  return [
    hint(
      "Its own community, and the others that it is most tied to, each with its main views. The probability also weighs how large and how dense each is.",
    ),
    table(
      "why",
      candidatesOf(node.index),
      [
        text("Community", (each) => [
          named(each.community, 2),
          each.community === node.main && [" ", h("span.badge", "its own")],
        ]),
        number(
          "Share of ties",
          (each) => each.share,
          (share) => meter(share, percent(share)),
        ),
        decimal("Probability", (each) => each.probability),
        text("Weight by view", (each) => joined(weightsOf(each.index).map(inView))),
        text("Strongest ties", (each) => joined(strongest(each.community).map(nodeLink))),
      ],
      "It has no ties to any community.",
    ),
  ];
}
