// The tables of graphcomm.report.contents, as rows and indexes. Each is built on first use.
let data;
const NONE = "-1";
const pages = {}; // By name, a function from the values in the address to elements.

async function unpack(id) {
  const packed = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(packed.length).map((_, at) => packed.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

function once(make) {
  let made;
  return () => (made ??= make());
}

function rowsOf(columns = {}) {
  const names = Object.keys(columns);
  return (columns[names[0]] ?? []).map((_, index) => {
    const row = { index };
    for (const name of names) row[name] = columns[name][index];
    return row;
  });
}

function grouped(getRows, key) {
  const groups = once(() => Map.groupBy(getRows(), (row) => row[key]));
  return (value) => groups().get(value) ?? [];
}

const sum = (rows, value) => rows.reduce((total, row) => total + value(row), 0);
const largestFirst = (rows, value) => rows.toSorted((a, b) => value(b) - value(a));

const communities = once(() => largestFirst(rowsOf(data.communities), (each) => each.size));
const nodes = once(() => rowsOf(data.nodes));
const views = once(() => rowsOf(data.views));
const explained = once(() => new Set(data.explained));
const communitiesWithId = grouped(communities, "id");
const community = (id) => communitiesWithId(id)[0];
const partsOf = grouped(communities, "parent");
const tiesOf = grouped(() => rowsOf(data.ties), "node");
const candidatesOf = grouped(() => rowsOf(data.candidates), "node");
const weightsOf = grouped(() => rowsOf(data.weights), "candidate");
const further = once(() => rowsOf(data.further));
const furtherOf = grouped(further, "node");
const furtherIn = grouped(further, "community");
const keyOf = (node) => node.key || node.name;
const onLevel = (level) => communities().filter((each) => each.finest <= level && level <= each.coarsest);
const isMain = (each) => each.finest <= 0 && each.coarsest >= 0;

/** The communities from the top of the tree down to this one. */
function pathTo(id) {
  const found = community(id);
  return found ? [...pathTo(found.parent), found] : [];
}

/** A map from each listed member, the best connected first, to the id of the part that holds it. */
function membersOf(whole) {
  const partWith = new Map([[whole.id, whole.id]]);
  const descend = (id, part) => {
    partWith.set(id, part);
    for (const each of partsOf(id)) descend(each.id, part);
  };
  for (const part of partsOf(whole.id)) descend(part.id, part.id);
  const members = nodes().filter((node) => partWith.has(node.home));
  return new Map(members.map((node) => [node, partWith.get(node.home)]));
}

const byMainCommunity = (some) => new Map(some.map((node) => [node, node.main]));

/** A view's own partition, as a map from a node's index to an id. */
function partitionOf(view) {
  const labels = data.viewLabels[view.index];
  return (view.partition ??= new Map(labels.node.map((node, at) => [node, labels.community[at]])));
}
