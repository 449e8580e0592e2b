// What changed since the earlier run, always from where to where.
const movers = once(() => rowsOf(data.changes?.movers));
const movesOf = grouped(movers, "node");
const changedCommunities = grouped(() => rowsOf(data.changes?.communities), "id");
const flowsFrom = grouped(() => rowsOf(data.changes?.flows), "from");
const flowsTo = grouped(() => rowsOf(data.changes?.flows), "to");
const endedIds = once(() => new Set(data.changes?.events.ended));
const hasEnded = (id) => endedIds().has(id) || changedCommunities(id)[0]?.event === "ended";
const movedFrom = (move) => (move.from === NONE ? "a community that was not saved" : named(move.from));

function flowList(some, end) {
  const where = (flow) =>
    flow.from === flow.to
      ? ["stayed in ", tag(flow.to)]
      : flow[end] === NONE
        ? end === "to"
          ? "to no community"
          : "had no community"
        : [`${end} `, named(flow[end], 2)];
  const item = (flow) => h("li", h("b", whole(flow.count)), " ", where(flow));
  return some.length
    ? h("ul.plain", some.map(item))
    : h("span.quiet", end === "to" ? "Its members have left the graph." : "");
}

function moverTable(rows, otherwise) {
  return table(
    "movers",
    rows.map(({ node, from }) => ({ ...nodes()[node], from })),
    [nodeColumn, text("From", (node) => movedFrom(node)), text("To", (node) => named(node.main)), confidenceColumn],
    otherwise,
  );
}

/** The section of a community's page on what happened to it. */
function historyOf(id) {
  const change = changedCommunities(id)[0];
  if (!change) return null;
  const related = (label, ids) => ids.length > 0 && [` ${label} `, joined(ids.map((other) => named(other, 2))), "."];
  const moves = movers().filter((move) => move.from === id || nodes()[move.node].main === id);
  return section(
    "Since the earlier run",
    h(
      "p",
      change.event === "new"
        ? "It is new."
        : change.event === "ended"
          ? `It had ${counted(change.lost, "member")}.`
          : change.gained || change.lost
            ? `It gained ${counted(change.gained, "member")} and lost ${whole(change.lost)}.`
            : "Its members are the same, but the edges among them changed.",
      related("Members came from", change.came_from),
      related("Members went to", change.went_to),
    ),
    moves.length > 0 && moverTable(moves),
  );
}

pages.changes = () => {
  if (!data.changes) return missing("earlier run");
  const { counts, events, share } = data.changes;
  const event = (kind, title, meaning, end) =>
    counts[kind] > 0 &&
    section(
      title,
      hint(meaning),
      leftOut(events[kind].length, counts[kind], "communities", "by id"),
      table(
        kind,
        largestFirst(events[kind], (id) => sum((end === "to" ? flowsFrom : flowsTo)(id), (flow) => flow.count)),
        [
          text("Community", (id) => (kind === "ended" ? tag(id) : named(id, 2))),
          text(end === "to" ? "Where its members went" : "Where its members came from", (id) =>
            flowList((end === "to" ? flowsFrom : flowsTo)(id), end),
          ),
        ],
        undefined,
        6,
      ),
    );
  const changed = rowsOf(data.changes.communities);
  return [
    heading("Changes since the earlier run", `${percent(share)} of the nodes that had a community are now in another.`),
    tiles(
      ["Moved nodes", whole(counts.moved)],
      ["Splits", whole(counts.split)],
      ["Mergers", whole(counts.merged)],
      ["New communities", whole(counts.new)],
      ["Ended communities", whole(counts.ended)],
    ),
    section(
      "Moved nodes",
      leftOut(movers().length, counts.moved, "moved nodes"),
      moverTable(movers(), "No node moved."),
    ),
    pair(
      event("split", "Splits", "Each is the main source of two or more communities.", "to"),
      event("merged", "Mergers", "Each is the main destination of two or more earlier communities.", "from"),
      event("new", "New", "Ids that this run gave out.", "from"),
      event("ended", "Ended", "Ids that no main community has any more.", "to"),
    ),
    section(
      "Changed communities on all levels",
      hint("One that gained and lost no member has other edges among them."),
      leftOut(changed.length, counts.communities, "communities", "the most changed"),
      table(
        "changed",
        changed,
        [
          text("Community", (each) => named(each.id)),
          brief("Event", (each) => each.event),
          number("Gained", (each) => each.gained),
          text("From", (each) =>
            joined(
              each.came_from.map((id) => tag(id)),
              " ",
            ),
          ),
          number("Lost", (each) => each.lost),
          text("To", (each) =>
            joined(
              each.went_to.map((id) => tag(id)),
              " ",
            ),
          ),
        ],
        counts.moved ? "These were not saved." : "No community changed.",
      ),
    ),
  ];
};
