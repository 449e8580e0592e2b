// Search and paging for the list of communities. Names go into the page as text, never as markup.
(() => {
  const FIRST_ROWS = 15;
  const MOST_MEMBERS = 12;
  const search = document.getElementById("search");
  const found = document.getElementById("found");
  const more = document.getElementById("more");
  const rows = [...document.querySelectorAll("#communities tbody tr")];
  const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const rowWords = rows.map((row) => fold([...row.querySelectorAll(".words")].map((c) => c.textContent).join("\n")));
  let members;
  let showAll = false;

  function membersNamed(query) {
    members ??= JSON.parse(document.getElementById("members").textContent).flatMap(([id, names]) =>
      names.map((name) => ({ id, name, folded: fold(name) })),
    );
    const hits = members.filter((member) => member.folded.includes(query));
    return [...hits.filter((hit) => hit.folded === query), ...hits.filter((hit) => hit.folded !== query)];
  }

  function chip(text) {
    return Object.assign(document.createElement("span"), { textContent: text });
  }

  function update() {
    const query = fold(search.value.trim());
    const byId = /^#-?\d+$/.test(query);
    const hits = query && !byId ? membersNamed(query) : [];
    const ids = new Set([query.replace(/^#/, ""), ...hits.map((hit) => hit.id)]);
    let matches = 0;
    rows.forEach((row, rank) => {
      const match = ids.has(row.dataset.id) || (!byId && rowWords[rank].includes(query));
      matches += match;
      row.hidden = !match || (matches > FIRST_ROWS && !showAll);
    });
    found.replaceChildren(...hits.slice(0, MOST_MEMBERS).map((hit) => chip(`${hit.name} → ${hit.id}`)));
    if (hits.length > MOST_MEMBERS) found.append(chip(`and ${(hits.length - MOST_MEMBERS).toLocaleString("en")} more`));
    if (query && !hits.length && !matches) found.append(chip("Nothing found"));
    more.hidden = showAll || matches <= FIRST_ROWS;
    more.textContent = `Show all ${matches.toLocaleString("en")}`;
  }

  search.addEventListener("input", () => {
    showAll = false;
    update();
  });
  more.addEventListener("click", () => {
    showAll = true;
    update();
  });
  document.querySelectorAll('[id^="disc-"]').forEach((disc) => {
    const row = rows[disc.id.slice("disc-".length)];
    const tip = document.createElementNS(disc.namespaceURI, "title");
    tip.textContent = `Community ${row.dataset.id}, ${row.cells[1].textContent} members\n${row.cells[2].textContent}`;
    disc.append(tip);
    disc.addEventListener("click", () => {
      search.value = `#${row.dataset.id}`;
      update();
      document.getElementById("communities").scrollIntoView();
    });
  });
  search.hidden = false;
  update();
})();
