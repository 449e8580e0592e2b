// The overview, the tree, and the page of one community.
const BOXES = 30;

pages.overview = () => {
  const {
    facts,
    map,
    sizes: [counts, bounds],
  } = data;
  const isSmall = facts.hasEdges && facts.nodes <= facts.drawn;
  const tenths = Array.from({ length: 11 }, (_, at) => String(at / 10));
  return [
    summary.cloneNode(true),
    isSmall && facts.nodes > 0 && section("The whole graph", drawing(byMainCommunity(nodes()))),
    !isSmall &&
      map.ids.length > 0 &&
      section(
        "Map of the communities",
        hint(
          map.ids.length < facts.mainCommunities &&
            `The ${map.ids.length} largest, which hold ${percent(sum(map.ids, (id) => community(id).size) / facts.nodes)} of the nodes. `,
          "Area shows size. ",
          facts.hasEdges
            ? "Lines are each one's strongest ties. "
            : "A saved result has no edges, so places mean nothing here. ",
          "Click a disc to open it, or ",
          h("a", { href: address("communities", { level: "top" }) }, "walk the tree from the top"),
          ".",
        ),
        communityMap(),
      ),
    section(
      "Communities",
      leftOut(onLevel(0).length, facts.mainCommunities, "communities", "the largest"),
      communityTable("communities", onLevel(0)),
    ),
    facts.mainCommunities > 0 &&
      pair(
        section(
          "Sizes",
          hint("How many communities there are of each size."),
          histogram(
            counts,
            bounds.map((bound) => bound.toLocaleString("en", { notation: "compact" })),
            "members",
            "communities",
          ),
        ),
        section(
          "Confidence",
          hint(
            `How firmly nodes sit in their community. Those under ${facts.uncertainBelow} are `,
            h("a", { href: "#nodes" }, "uncertain"),
            ".",
          ),
          histogram(
            data.confidence,
            tenths,
            "confidence",
            "nodes",
            (at) => facts.colours[Number(at / 10 < facts.uncertainBelow)],
          ),
        ),
      ),
  ];
};

pages.communities = () => {
  const top = communities().reduce((most, each) => Math.max(most, each.coarsest), 0);
  const finest = communities().reduce((least, each) => Math.min(least, each.finest), 0);
  const levels = Array.from({ length: top - finest + 1 }, (_, at) => top - at);
  const name = (level) =>
    level === 0 ? "Main" : level === top ? "Top" : level === finest ? "Finest" : level > 0 ? "Coarser" : "Finer";
  return [
    heading(
      "Communities",
      `${counted(data.facts.communities, "community", "communities")} on ${counted(levels.length, "level")}. `,
      levels.length > 1 && "Each lies inside one on the level above. The main level is the result's labels.",
    ),
    leftOut(communities().length, data.facts.communities, "communities", "the largest"),
    live((values, set) => {
      const level = levels.find((each) => String(each) === values.level) ?? top;
      const rows = onLevel(level);
      const choice = (each) =>
        h(
          "button",
          {
            "aria-pressed": String(each === level),
            "data-control": `level${each}`,
            onclick: () => set({ level: each }),
          },
          name(each),
          h("small", `up to ${whole(onLevel(each)[0]?.size ?? 0)}`),
        );
      return [
        levels.length > 1 && h("div.controls.levels", { role: "group", "aria-label": "Level" }, levels.map(choice)),
        section(
          `${counted(rows.length, "community", "communities")} on this level`,
          rows.length > 0 && [
            hint(
              rows.length > BOXES && `The ${BOXES} largest. `,
              "Area shows size, and the boxes inside are the larger parts. Click one to open it.",
            ),
            treemap(rows.slice(0, BOXES)),
          ],
          communityTable("communities", rows),
        ),
      ];
    }),
  ];
};

pages.community = ({ id = "" }) => {
  const found = community(id);
  if (!found) {
    return hasEnded(id)
      ? [heading(`Community ${id}`, "It has ended since the earlier run."), historyOf(id)]
      : missing(`community ${id}`, communities().length < data.facts.communities);
  }
  const members = membersOf(found);
  const parent = community(found.parent);
  const fact = (name, items) => items?.length > 0 && h("div", h("dt", name), h("dd", joined(items)));
  const kind = isMain(found)
    ? "A main community"
    : found.coarsest < 0
      ? "A part of a main community"
      : "An area above the main level";
  return [
    trail(pathTo(found.parent)),
    heading(
      [h("span.id", { style: `--colour:${colourOf(id)}` }, `Community ${id}`), " ", h("span.quiet", caption(found))],
      `${kind}, with ${counted(found.size, "member")}`,
      found.parts > 0 && ` in ${counted(found.parts, "part")}`,
      ".",
    ),
    h(
      "section",
      h(
        "dl.facts",
        fact(
          "Keywords",
          found.keywords?.map((word) => h("a", { href: address("search", { q: word }) }, word)),
        ),
        fact("Leaders", found.leaders?.map(leaderLink)),
        data.facts.views > 1 &&
          fact(
            "Mostly in",
            found.views?.map((view) => viewLink(views()[view])),
          ),
        fact("Part of", parent && [named(parent.id)]),
        fact("Most tied to", neighboursOf(members)),
      ),
    ),
    data.facts.hasEdges && found.size > 1 && section("Nodes and edges", drawing(members, found.size)),
    tiles(
      ["Confidence", fixed(found.confidence), "The members' mean, in their main communities"],
      ...("conductance" in found
        ? [
            ["Conductance", fixed(found.conductance), "The share of its weight that leads outside"],
            ["Density", String(found.density), "The mean weight between two members"],
            ["Modularity", String(found.modularity), "Its term in the graph's modularity"],
            ["Significance", whole(found.significance), "Above 0, chance hardly explains it"],
          ]
        : []),
    ),
    historyOf(id),
    found.parts > 0 &&
      section(
        "Parts",
        leftOut(partsOf(id).length, found.parts, "parts", "the largest"),
        communityTable("parts", partsOf(id), ""),
      ),
    section(
      "Members",
      hint(
        data.facts.hasEdges
          ? "Those with the most weight inside their main community come first."
          : "The most confident come first.",
      ),
      leftOut(members.size, found.size, "members"),
      table(
        "members",
        [...members.keys()],
        [
          nodeColumn,
          partsOf(id).length > 0 && text("Part", (node) => members.get(node) !== id && named(members.get(node))),
          confidenceColumn,
        ],
        "",
        25,
      ),
    ),
    furtherIn(id).length > 0 &&
      section(
        "Further members",
        hint("Their own community is another, but more of their ties are here than chance explains."),
        table(
          "further",
          furtherIn(id).map(({ node, share }) => ({ ...nodes()[node], share })),
          [
            nodeColumn,
            { ...mainColumn, title: "Own community" },
            number("Share of membership", (node) => node.share, percent),
          ],
        ),
      ),
    membersThroughTime(members),
    flows(members, "its members"),
  ];
};

/** The main communities that hold the most of the members' outward ties, where the page has all ties. */
function neighboursOf(members) {
  if (!data.hasAllTies) return null;
  const ties = [...members.keys()].flatMap((node) => tiesOf(node.index));
  const outward = Map.groupBy(
    ties.filter((tie) => !members.has(nodes()[tie.other])),
    (tie) => nodes()[tie.other].main,
  );
  const total = sum(ties, (tie) => tie.weight);
  const shares = [...outward].map(([id, some]) => ({ community: id, share: sum(some, (tie) => tie.weight) / total }));
  return largestFirst(
    shares.filter((each) => each.community !== NONE && each.share > 0),
    (each) => each.share,
  )
    .slice(0, 4)
    .map(withShare);
}

function missing(what, isCut) {
  return heading(
    "Not in this page",
    `There is no ${what} here. `,
    isCut && "The page leaves out some of this large result. ",
    h("a", { href: "#overview" }, "Go to the overview."),
  );
}
