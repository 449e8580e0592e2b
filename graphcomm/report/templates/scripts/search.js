// Finding nodes, communities and views by words in any order, typed plainly.

// Letters that Unicode does not take apart into a plain letter and a mark.
const PLAIN_LETTERS = {
  ø: "o",
  ß: "ss",
  ł: "l",
  đ: "d",
  ð: "d",
  þ: "th",
  æ: "ae",
  œ: "oe",
  ı: "i",
  ħ: "h",
  ŧ: "t",
  ŋ: "n",
  ς: "σ",
};
const SPECIAL_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");

/** Lower-case words, each between spaces. */
function fold(words) {
  const letters = words
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}'’]/gu, "")
    .replace(SPECIAL_LETTER, (letter) => PLAIN_LETTERS[letter]);
  return ` ${letters.replace(/[^\p{L}\p{N}\p{So}]+/gu, " ").trim()} `;
}

const searchable = once(() => {
  const entries = (rows, words) => rows.map((row) => ({ row, words: fold(words(row)) }));
  const unlisted = (each) => (each.leaders ?? []).filter((leader) => typeof leader === "string");
  return {
    views: entries(views(), (view) => view.name),
    nodes: entries(nodes(), (node) => (node.key ? `${node.name} ${node.key}` : node.name)),
    communities: entries(communities(), (each) => [each.id, ...(each.keywords ?? []), ...unlisted(each)].join(" ")),
  };
});

/** Rows that have each word or the start of one, the closest first. Failing that, rows that hold each anywhere. */
function search(query) {
  const id = query.match(/^(?:#|community |group )\s*(-?\d+)$/i)?.[1];
  if (id) return { communities: communitiesWithId(id), groups: groupsWithId(id) };
  const words = fold(query).trim().split(" ");
  const closeness = ({ row, words: held }) =>
    2 * (row.name === query) + words.filter((word) => held.includes(` ${word} `)).length;
  const find = (test) =>
    Object.fromEntries(
      Object.entries(searchable()).map(([kind, entries]) => {
        const grades = Map.groupBy(entries.filter(test), closeness);
        return [kind, largestFirst([...grades], ([grade]) => grade).flatMap(([, some]) => some.map(({ row }) => row))];
      }),
    );
  if (!words[0]) return find(({ row }) => row.name?.includes(query));
  // Scripts such as Chinese do not put spaces between words.
  const starts = words.map((word) =>
    /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(word) ? word : ` ${word}`,
  );
  const found = find((entry) => starts.every((start) => entry.words.includes(start)));
  return Object.values(found).some((rows) => rows.length)
    ? found
    : find((entry) => words.every((word) => entry.words.includes(word)));
}

pages.search = ({ q = "" }) => {
  const found = q.trim() ? search(q.trim()) : {};
  const count = sum(Object.values(found), (rows) => rows.length);
  const part = (kind, one, list) =>
    found[kind]?.length > 0 && section(counted(found[kind].length, one, kind), list(found[kind]));
  return [
    heading(
      "Search",
      h(
        "span",
        { role: "status" },
        count
          ? `${counted(count, "match", "matches")} for “${q}”.`
          : q.trim()
            ? `Nothing found for “${q}”.`
            : "Type a name, a keyword, a view or #id.",
      ),
    ),
    leftOut(nodes().length, data.facts.nodes, "nodes", "the best connected of each community"),
    leftOut(communities().length, data.facts.communities, "communities", "the largest"),
    leftOut(views().length, data.facts.views, "views", "the largest"),
    part("views", "view", (rows) => viewTable("views", rows)),
    part("nodes", "node", (rows) => table("nodes", rows, [nodeColumn, mainColumn, confidenceColumn])),
    part("communities", "community", (rows) => communityTable("communities", rows)),
    part("groups", "group", groupTable),
  ];
};
