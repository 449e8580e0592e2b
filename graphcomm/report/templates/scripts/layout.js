// Where the marks of a drawing go. Plotly draws points and lines, but does not place them.

/** Points whose distances follow the shortest paths, by stochastic descent on the stress. */
function embed(count, links) {
  const wanted = new Float32Array(count * count).fill(Infinity);
  for (const { a, b, length } of links) wanted[a * count + b] = wanted[b * count + a] = length;
  for (let via = 0; via < count; via++)
    for (let a = 0; a < count; a++) {
      const first = wanted[a * count + via];
      if (first < Infinity)
        for (let b = 0; b < count; b++)
          wanted[a * count + b] = Math.min(wanted[a * count + b], first + wanted[via * count + b]);
    }
  const longest = wanted.reduce((most, length) => (length < Infinity ? Math.max(most, length) : most), 1);
  let seed = 1; // The same drawing at every visit.
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const points = Array.from({ length: count }, () => ({ x: random() * longest, y: random() * longest }));
  const pairs = [];
  for (let a = 0; a < count; a++)
    for (let b = 0; b < a; b++) {
      const at = Math.floor(random() * (pairs.length + 1));
      pairs.push(pairs[at]);
      pairs[at] = a * count + b;
    }
  const ROUNDS = 30;
  for (let round = 0; round < ROUNDS; round++) {
    const step = longest ** 2 * (0.02 / longest ** 2) ** (round / (ROUNDS - 1));
    for (const each of pairs) {
      const [p, q] = [points[Math.floor(each / count)], points[each % count]];
      const length = wanted[each] < Infinity ? wanted[each] : 0.6 * longest;
      const distance = Math.sqrt((p.x - q.x) ** 2 + (p.y - q.y) ** 2) || 1e-9;
      push(p, q, (Math.min(step / length ** 2, 1) * (length / distance - 1)) / 2);
    }
  }
  return points;
}

function push(p, q, share) {
  const [x, y] = [(p.x - q.x) * share, (p.y - q.y) * share];
  [p.x, p.y, q.x, q.y] = [p.x + x, p.y + y, q.x - x, q.y - y];
}

/** Turn and stretch the points to fill a frame, and part the boxes around them that overlap. */
function fit(points, boxes, width, height) {
  const mean = (value) => sum(points, value) / points.length;
  const [cx, cy] = [mean((p) => p.x), mean((p) => p.y)];
  const slant =
    Math.atan2(
      2 * mean((p) => (p.x - cx) * (p.y - cy)),
      mean((p) => (p.x - cx) ** 2 - (p.y - cy) ** 2),
    ) / 2;
  const turn = (width < height ? Math.PI / 2 : 0) - slant;
  const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
  const placed = points.map(({ x, y }) => ({ x: x * cos - y * sin, y: x * sin + y * cos }));
  const frame = { x: width, y: height };
  for (const axis of "xy") {
    // Halfway between its place and its rank, so that a few outliers do not squeeze the rest.
    const ranked = placed.toSorted((p, q) => p[axis] - q[axis]);
    const [low, span] = [ranked[0][axis], ranked.at(-1)[axis] - ranked[0][axis] || 1];
    const room = (frame[axis] - (axis === "x" ? 90 : 50)) * Math.min(1, Math.sqrt(points.length / 20));
    ranked.forEach((p, rank) => {
      const share = ((p[axis] - low) / span + (rank + 0.5) / ranked.length) / 2;
      p[axis] = frame[axis] / 2 + (share - 0.5) * room;
    });
  }
  for (let round = 0; round < Math.min(200, 6000 / points.length); round++)
    placed.forEach((p, a) => {
      for (let b = 0; b < a; b++) {
        const q = placed[b];
        const [x, y] = [(p.x - q.x) / (boxes[a].x + boxes[b].x), (p.y - q.y) / (boxes[a].y + boxes[b].y)];
        if (x ** 4 + y ** 4 < 1) push(p, q, (1 / Math.max((x ** 4 + y ** 4) ** 0.25, 0.1) - 1) / 3);
      }
      for (const axis of "xy") p[axis] = Math.min(Math.max(p[axis], boxes[a][axis]), frame[axis] - boxes[a][axis]);
    });
  return placed;
}

const ruler = once(() =>
  Object.assign(h("canvas").getContext("2d"), { font: `12px ${getComputedStyle(document.body).fontFamily}` }),
);
const textWidth = (label) => ruler().measureText(label).width;

/** Each mark's label, or "" where it would leave the frame, or cover an earlier label or a larger mark.
 * The first few matter most, and may cover marks. */
function legible(marks, points, width) {
  const taken = [];
  return marks.map(({ label, radius }, at) => {
    const box = { x: points[at].x, y: points[at].y - radius - 9, half: textWidth(label) / 2 + 2 };
    const hits = (other, halfWidth, halfHeight) =>
      Math.abs(other.x - box.x) < halfWidth + box.half && Math.abs(other.y - box.y) < halfHeight + 7;
    const isFree =
      box.x >= box.half - 2 &&
      box.x + box.half <= width + 2 &&
      !taken.some((other) => hits(other, other.half, 8)) &&
      !marks.some(
        (mark, other) =>
          at >= 10 &&
          other !== at &&
          mark.radius > 0.8 * radius &&
          hits(points[other], mark.radius - 3, mark.radius - 3),
      );
    if (isFree) taken.push(box);
    return isFree ? label : "";
  });
}
