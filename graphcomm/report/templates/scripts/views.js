// The views together, and the page of one view.
const FIRM_SHARED = 100; // A score on fewer nodes is drawn pale.
const FOLLOWED = 8;

const weightMeaning = () =>
  data.facts.weightsLearned
    ? "A weight says how far one edge of a view is trusted, from how well the view follows the communities. It is not the view's importance or size: a small, clean view can have the most, and noise has next to none."
    : "A weight multiplies the edges of a view in the consensus. These were set by the options, not learned.";

function viewTable(key, rows) {
  return table(
    key,
    rows,
    [
      text("View", viewLink),
      number(
        "Weight",
        (view) => view.weight,
        (weight) => meter(weight, fixed(weight)),
      ),
      number("Nodes", (view) => view.nodes),
      data.facts.hasEdges && number("Edges", (view) => view.edges),
      number("Communities", (view) => view.communities),
      decimal("Modularity", (view) => view.modularity, 3),
    ],
    undefined,
    20,
  );
}

function agreementMeaning() {
  return hint(
    "Each view is partitioned alone, and two are compared on the nodes that they share, by the adjusted Rand index: 1 is the same groups, and 0 is chance. ",
    data.agreement.views.length < data.facts.views &&
      `Only the ${data.agreement.views.length} largest views are compared. `,
    data.facts.hasEdges
      ? `A dash means too few shared nodes to tell: under ${data.facts.fewestShared}, or about half of the nodes of a tiny view.`
      : "A saved result has no edges to do that with, so there are only the counts of shared nodes.",
  );
}

function agreementMatrix() {
  const { scores, shared } = data.agreement;
  const compared = data.agreement.views.map((view) => views()[view]);
  const cell = (row, column) => {
    if (row === column) return h("td");
    const [score, count] = [scores[row][column], shared[row][column]];
    const isFirm = count >= Math.min(FIRM_SHARED, data.facts.nodes / 4);
    const title = `${compared[row].name} and ${compared[column].name}: ${counted(count, "shared node")}`;
    return h(
      isFirm ? "td" : "td.weak",
      { title, style: `--share:${Math.max(score, 0)}` },
      score == null ? "–" : fixed(score),
      h("small", count.toLocaleString("en", { notation: count > 9999 ? "compact" : "standard" })),
    );
  };
  const label = (view, scope) =>
    h("th", { scope }, h("a", { href: address("view", { name: view.name }), title: view.name }, view.label));
  return [
    hint("The small number counts the shared nodes. A score that rests on few of them is left unshaded."),
    h(
      "div.scroll",
      { tabindex: 0, role: "region", "aria-label": "Agreement between views" },
      h(
        compared.length > 8 ? "table.matrix.large" : "table.matrix",
        h(
          "thead",
          h(
            "tr",
            h("td"),
            compared.map((view) => label(view, "col")),
          ),
        ),
        h(
          "tbody",
          compared.map((view, row) =>
            h(
              "tr",
              label(view, "row"),
              compared.map((_, column) => cell(row, column)),
            ),
          ),
        ),
      ),
    ),
  ];
}

pages.views = () => {
  const largest = new Set(
    onLevel(0)
      .slice(0, FOLLOWED)
      .map((each) => each.id),
  );
  return [
    heading(
      "Views",
      `${counted(data.facts.views, "relation")} among the same nodes. `,
      data.facts.views > 1 &&
        !data.agreement.views &&
        "Here every view's partition is the consensus, so no group splits or merges between views.",
    ),
    section(
      "Weight in the consensus",
      hint(weightMeaning()),
      leftOut(views().length, data.facts.views, "views", "the largest"),
      viewTable("views", [...new Set([...data.viewOrder.map((view) => views()[view]), ...views()])]),
    ),
    data.agreement.views && section("Agreement between views", agreementMeaning(), agreementMatrix()),
    flows(
      byMainCommunity(nodes().filter((node) => largest.has(node.main))),
      `the members of the ${largest.size} largest communities`,
    ),
  ];
};

pages.view = ({ name = "" }) => {
  const view = views().find((each) => each.name === name);
  if (!view) return missing(`view “${name}”`, views().length < data.facts.views);
  const { views: compared = [], scores, shared } = data.agreement;
  const row = compared.indexOf(view.index);
  const others = compared.map((other, at) => ({
    view: views()[other],
    score: scores[row]?.[at],
    shared: shared[row]?.[at],
  }));
  const atHome = onLevel(0).filter((each) => each.size > 1 && each.views?.includes(view.index));
  return [
    heading(view.name, weightMeaning()),
    tiles(
      ["Weight", fixed(view.weight)],
      ["Nodes", whole(view.nodes)],
      data.facts.hasEdges && ["Edges", whole(view.edges)],
      ["Communities", whole(view.communities)],
      ["Modularity", fixed(view.modularity, 3)],
    ),
    section(
      "Communities with much of their weight in it",
      hint("Those that have more here than in any other view come first."),
      communityTable(
        "communities",
        largestFirst(atHome, (each) => Number(each.views[0] === view.index)),
      ),
    ),
    row >= 0 &&
      section(
        "Agreement with other views",
        agreementMeaning(),
        table(
          "agreement",
          largestFirst(
            others.filter((other) => other.view !== view),
            (other) => other.shared,
          ),
          [
            text("View", (other) => viewLink(other.view)),
            number("Shared nodes", (other) => other.shared),
            number(
              "Agreement",
              (other) => other.score ?? -1,
              (_, { score }) => (score == null ? "–" : meter(Math.max(score, 0), fixed(score))),
            ),
          ],
        ),
      ),
  ];
};
