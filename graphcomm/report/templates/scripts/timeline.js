// Groups through the steps in time. They have ids of their own, and are no communities of the tree.
const LANES = 16;
const steps = once(() => rowsOf(data.timeline?.steps));
const stepGroups = once(() => rowsOf(data.timeline?.groups));
const groupsWithId = grouped(stepGroups, "id");
const lifeRows = once(() => rowsOf(data.timeline?.rows));
const lifeOf = grouped(lifeRows, "group");
const groupColour = (id) => data.facts.colours[groupsWithId(id)[0]?.index % data.facts.colours.length] ?? GREY;
const groupLink = (id) =>
  h(
    "a",
    { href: address("group", { id }) },
    h("span.id.group", { style: `--colour:${groupColour(id)}` }, `Group ${id}`),
    " ",
    caption(groupsWithId(id)[0] ?? {}, 2),
  );
const stepName = (step) => steps()[step].label;
const span = (first, last) => (first === last ? stepName(first) : `${stepName(first)} to ${stepName(last)}`);

/** A node's group in each step that it is in. */
function stepsOf(node) {
  const found = steps().map(({ index, view }) => ({
    step: index,
    group: views()[view] && partitionOf(views()[view]).get(node.index),
  }));
  return found.filter((each) => each.group);
}

function eventWords({ event, related }) {
  const words = {
    born: "Born",
    returned: "Returned",
    split: "Split from",
    merged: "Took in",
    ended: related.length ? "Merged into" : "Ended",
  };
  return words[event] ?? "";
}

function eventTable(rows, withGroup) {
  return table(
    "events",
    rows.filter((row) => row.event !== "continued"),
    [
      number("Step", (row) => row.step, stepName),
      withGroup && text("Group", (row) => groupLink(row.group)),
      text("Event", (row) => [eventWords(row), " ", joined(row.related.map(groupLink))]),
      number(
        "Members",
        (row) => row.size,
        (size) => size && whole(size),
      ),
    ],
    "Nothing happened after the first step.",
  );
}

function groupTable(rows) {
  const alive = (group) => lifeOf(group.id).filter((row) => row.size);
  return table("groups", rows, [
    text("Group", (group) => groupLink(group.id)),
    number("First step", (group) => alive(group)[0].step, stepName),
    number("Last step", (group) => alive(group).at(-1).step, stepName),
    number("Members at most", (group) => Math.max(...alive(group).map((row) => row.size))),
    number("Members in all", (group) => group.size),
  ]);
}

/** A lane for each group, as thick as the group is large, with arrows for splits and mergers. */
function lanes(ids) {
  ids = largestFirst(ids, (id) => -lifeOf(id)[0].step);
  const peaks = ids.map((id) => Math.max(...lifeOf(id).map((row) => row.size)));
  const heights = peaks.map((peak) => Math.max(peak, Math.max(...peaks) / 2.5) + Math.max(...peaks) / 8);
  const middles = new Map(ids.map((id, at) => [id, sum(heights.slice(0, at), (height) => height) + heights[at] / 2]));
  const rows = ids.flatMap(lifeOf).filter((row) => row.size);
  const column = (value) => rows.map(value);
  const trace = {
    type: "bar",
    x: column((row) => row.step),
    y: column((row) => row.size),
    base: column((row) => middles.get(row.group) - row.size / 2),
    width: 1,
    marker: { color: column((row) => groupColour(row.group)), line: { width: 0 } },
    customdata: column((row) => address("group", { id: row.group })),
    hoverinfo: "text",
    hovertext: column((row) =>
      tip(
        `Group ${row.group} at ${stepName(row.step)}: ${counted(row.size, "member")}`,
        `${eventWords(row)} ${row.related.join(", ")}`.trim(),
      ),
    ),
  };
  const arrows = rows.flatMap(({ step, group, related }) =>
    related
      .filter((other) => middles.has(other))
      .map((other) => ({
        x: step - 0.3,
        y: middles.get(group),
        ax: step - 0.7,
        ay: middles.get(other),
        axref: "x",
        ayref: "y",
        text: "",
        arrowhead: 2,
        arrowwidth: 1.3,
        arrowcolor: GREY,
      })),
  );
  return chart("The groups through time", Math.max(200, 50 + 34 * ids.length), (width) => {
    const names = ids.map((id) => (isNarrow() ? id : `${caption(groupsWithId(id)[0], 1, true)} · ${id}`));
    const left = Math.max(...names.map(textWidth)) + 10;
    const widest = Math.max(...steps().map((step) => textWidth(step.label))) + 24;
    const ticks = steps().filter(({ index }) => index % Math.ceil((steps().length * widest) / (width - left)) === 0);
    const layout = {
      margin: { l: left, r: 8, t: 4, b: 28 },
      barmode: "overlay",
      annotations: arrows.slice(0, 100),
      xaxis: {
        tickvals: ticks.map((step) => step.index),
        ticktext: ticks.map((step) => plain(step.label)),
        tickangle: 0,
        range: [-0.5, steps().length - 0.5],
        zeroline: false,
        automargin: true,
      },
      yaxis: {
        tickvals: [...middles.values()],
        ticktext: names.map((name) => `${plain(name)} `),
        range: [sum(heights, (height) => height), 0],
        zeroline: false,
        gridcolor: `${GREY}33`,
      },
    };
    return { traces: [trace], layout };
  });
}

function lanesSection(title, ids) {
  ids = ids.filter((id) => lifeOf(id).length);
  return (
    ids.length > 0 &&
    section(
      title,
      hint(
        ids.length > LANES && `The ${LANES} largest. `,
        "A lane is as thick as its group is large, and arrows mark splits and mergers. Click a lane to open it.",
      ),
      lanes(ids.slice(0, LANES)),
    )
  );
}

/** The section of a community's page on the groups that its members were in. */
function membersThroughTime(members) {
  const stays = Map.groupBy([...members.keys()].slice(0, data.facts.drawn).flatMap(stepsOf), (each) => each.group);
  return lanesSection(
    "Its members' groups through time",
    largestFirst([...stays.keys()], (id) => stays.get(id).length),
  );
}

/** The section of a node's page on where it was when. */
function nodeThroughTime(node) {
  const stays = [];
  for (const { step, group } of stepsOf(node))
    if (stays.at(-1)?.group === group) stays.at(-1).last = step;
    else stays.push({ group, first: step, last: step });
  return (
    stays.length > 0 &&
    section(
      "Through time",
      table("stays", stays, [
        text("Steps", (stay) => span(stay.first, stay.last)),
        text("Group", (stay) => groupLink(stay.group)),
      ]),
    )
  );
}

pages.timeline = () => {
  if (!data.timeline) return missing("timeline");
  return [
    heading(
      "Timeline",
      `${counted(data.timeline.count, "group")} over ${counted(steps().length, "step")}. `,
      "A group is a community of the steps, and keeps its id from one to the next. The other pages show the consensus of all steps.",
    ),
    leftOut(stepGroups().length, data.timeline.count, "groups", "the largest"),
    lanesSection(
      "Groups through time",
      stepGroups().map((group) => group.id),
    ),
    section(
      "Events",
      eventTable(
        lifeRows().filter((row) => row.step > 0),
        true,
      ),
    ),
    section("Groups", groupTable(stepGroups())),
  ];
};

pages.group = ({ id = "" }) => {
  const group = groupsWithId(id)[0];
  if (!group) return missing(`group ${id}`, stepGroups().length < data.timeline?.count);
  const alive = lifeOf(id).filter((row) => row.size);
  const stays = alive.flatMap(({ step }) =>
    [...(views()[steps()[step].view] ? partitionOf(views()[steps()[step].view]) : [])]
      .filter(([, other]) => other === id)
      .map(([node]) => ({ node, step })),
  );
  const members = [...Map.groupBy(stays, (stay) => stay.node)].map(([node, some]) => ({
    ...nodes()[node],
    stays: some,
  }));
  const kin = lifeRows()
    .filter((row) => row.group === id || row.related.includes(id))
    .flatMap((row) => [row.group, ...row.related]);
  return [
    heading(
      `Group ${id}`,
      `${counted(group.size, "node")} in all, from ${span(alive[0].step, alive.at(-1).step)}. Longest in it are `,
      joined(group.leaders.map(leaderLink)),
      ".",
    ),
    lanesSection("Through time", [...new Set([id, ...kin])]),
    section("Events", eventTable(lifeOf(id), false)),
    section(
      "Members",
      leftOut(members.length, group.size, "members"),
      table(
        "members",
        largestFirst(members, (node) => node.stays.length),
        [
          nodeColumn,
          { ...mainColumn, title: "Consensus community" },
          number("First step", (node) => node.stays[0].step, stepName),
          number("Last step", (node) => node.stays.at(-1).step, stepName),
          number("Steps", (node) => node.stays.length),
        ],
        "",
        25,
      ),
    ),
  ];
};
