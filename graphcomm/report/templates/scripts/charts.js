// The charts, which Plotly draws. The style sheet colours their text, so they follow dark mode and print.
const plotly = once(async () => {
  document.head.append(h("script", await unpack("plotly")));
  return window.Plotly;
});
const isNarrow = () => innerWidth <= 700;
const GREY = "#8492a3";

/** Plotly reads some tags and entities in its text. */
const plain = (words) => words.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const tip = (...lines) =>
  lines
    .filter(Boolean)
    .map((line) => plain(line).replace(/(.{44,}?) /g, "$1<br>"))
    .join("<br>");

/** `make` gets the width, and gives traces and perhaps a layout and handlers. A point's customdata is its link. */
function chart(description, height, make) {
  const holder = h("div.chart", { role: "img", "aria-label": description, style: `height:${height}px` });
  let drawnAt;
  new ResizeObserver(async () => {
    const width = holder.clientWidth;
    if (!holder.isConnected) return window.Plotly?.purge(holder);
    if (!width || width === drawnAt || matchMedia("print").matches) return;
    drawnAt = width;
    const library = await plotly();
    const { traces, layout, on } = make(width);
    const style = {
      width,
      height,
      showlegend: false,
      dragmode: false,
      hovermode: "closest",
      margin: { l: 0, r: 0, t: 0, b: 0 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      font: { family: getComputedStyle(holder).fontFamily, size: 12 },
      hoverlabel: { align: "left", bgcolor: "#1d2733", bordercolor: GREY, font: { color: "#fff", size: 13 } },
    };
    await library.newPlot(holder, traces, { ...style, ...layout }, { displayModeBar: false, showTips: false });
    const open = ({ points: [point] }) => {
      if (point?.customdata) location.hash = point.customdata;
      return false; // The treemap is not to zoom as well.
    };
    const handlers = {
      plotly_click: open,
      plotly_treemapclick: open,
      plotly_hover: ({ points: [point] }) => holder.classList.toggle("pointing", Boolean(point?.customdata)),
      plotly_unhover: () => holder.classList.remove("pointing"),
      ...on?.(holder),
    };
    for (const [event, handler] of Object.entries(handlers)) holder.on(event, handler);
    holder.style.aspectRatio = `${width} / ${height}`; // Print scales the drawing to the paper.
    for (const svg of holder.querySelectorAll(".main-svg")) svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  }).observe(holder);
  return holder;
}

/** Some communities as boxes, each with its largest parts inside. */
function treemap(tops) {
  const inside = (each) => partsOf(each.id).filter((part) => part.size > sum(tops, (top) => top.size) / 400);
  const boxes = tops.flatMap((each) => [each, ...inside(each)]);
  const column = (value) => boxes.map(value);
  const trace = {
    type: "treemap",
    branchvalues: "total",
    ids: column((each) => each.id),
    values: column((each) => each.size),
    parents: column((each) => (tops.includes(each) ? "" : each.parent)),
    pathbar: { visible: false },
    labels: column(
      (each) =>
        `<b>${each.id}</b>${tops.includes(each) && inside(each).length ? " " : "<br>"}` +
        plain(caption(each, 3, true)).replaceAll(", ", tops.includes(each) && inside(each).length ? ", " : "<br>"),
    ),
    hoverinfo: "text",
    hovertext: column(communityTip),
    customdata: column((each) => address("community", { id: each.id })),
    marker: {
      colors: column((each) => `${colourOf(tops.includes(each) ? each.id : each.parent)}66`),
      line: { width: 1.5 },
      pad: { t: 24, l: 4, r: 4, b: 4 },
    },
    tiling: { pad: 2 },
    root: { color: "rgba(0,0,0,0)" },
  };
  return chart("The communities and their parts", 440, () => ({
    traces: [trace],
    layout: { uniformtext: { minsize: 11, mode: "hide" } },
  }));
}

function histogram(counts, bounds, across, up, colour = () => data.facts.colours[0]) {
  const trace = {
    type: "bar",
    x: counts.map((_, at) => at + 0.5),
    y: counts,
    width: 0.9,
    marker: { color: counts.map((_, at) => colour(at)), line: { width: 0 } },
    text: counts.map((count) => (count ? count.toLocaleString("en", { notation: "compact" }) : "")),
    textposition: "outside",
    cliponaxis: false,
    constraintext: "none",
    hoverinfo: "text",
    hovertext: counts.map(
      (count, at) => `${whole(count)} ${up} with ${across} from ${bounds[at]} to ${bounds[at + 1]}`,
    ),
  };
  const layout = {
    margin: { l: 12, r: 16, t: 18, b: 42 },
    yaxis: { visible: false },
    xaxis: {
      title: { text: across },
      tickvals: bounds.map((_, at) => at),
      ticktext: bounds,
      range: [0, counts.length],
      zeroline: false,
      tickangle: 0,
    },
  };
  return chart(trace.hovertext.join("; "), 220, () => ({ traces: [trace], layout }));
}
