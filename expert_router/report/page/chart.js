// Line charts of shares. Each series has its own dashes and marker, besides its colour.

const CHART = { left: 50, top: 10, width: 300, height: 230 };
const chartX = (value) => (CHART.left + value * CHART.width).toFixed(1);
const chartY = (value) => (CHART.top + (1 - value) * CHART.height).toFixed(1);
const QUARTERS = [0, 0.25, 0.5, 0.75, 1];
const SERIES_COLOURS = 7;
const DASHES = ["7 3", "1.5 3", "8 3 1.5 3", "3.5 3.5", "13 3"];
const MARKERS = [
  "M-3-3h6v6h-6z",
  "M0-4 4 3h-8z",
  "M0-4.2 4.2 0 0 4.2-4.2 0z",
  "M0 4 4-3h-8z",
  "M-1.3-4h2.6v2.7H4v2.6H1.3V4h-2.6V1.3H-4v-2.6h2.7z",
  "M-4 0 3-4v8z",
];
const DISC = "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0";

/**
 * Series 0 is the panel's, and is solid and heavy. `points` are {x, y, title}, with x and y from 0 to 1.
 * One that `isWeak` is faint and off the line, and one that `isBare` has no marker.
 */
function seriesShapes(number, points, hasMarkers, place = ({ x, y }) => `${chartX(x)} ${chartY(y)}`) {
  const other = number - 1;
  const isHollow = Math.floor(other / MARKERS.length) % 2 === 1;
  const marker = (point) =>
    svg(
      "path",
      {
        class: point.isWeak ? "marker weak" : "marker",
        d: number ? MARKERS[other % MARKERS.length] : DISC,
        transform: `translate(${place(point)})`,
      },
      point.title && svg("title", {}, point.title),
    );
  return svg(
    "g",
    { class: number ? `series tone-${other % SERIES_COLOURS}${isHollow ? " hollow" : ""}` : "series lead" },
    svg("polyline", {
      points: points.filter((point) => !point.isWeak).map(place).join(" "),
      "stroke-dasharray": number > 0 && DASHES[other % DASHES.length],
    }),
    hasMarkers && points.filter((point) => !point.isBare).map(marker),
  );
}

function seriesKey(number, hasMarker) {
  const points = [{ x: 0, isBare: true }, { x: 21 }, { x: 42, isBare: true }];
  const shapes = seriesShapes(number, points, hasMarker, ({ x }) => `${x} 6`);
  return svg("svg", { class: "key", viewBox: "0 0 42 12", "aria-hidden": true }, shapes);
}

function chartRule(kind, x1, y1, x2, y2) {
  return svg("line", { class: kind, x1: chartX(x1), y1: chartY(y1), x2: chartX(x2), y2: chartY(y2) });
}

/** An axis is {title, ticks}, and a tick is its place from 0 to 1 and its text. */
function chartAxes(across, up) {
  const [middle, floor] = [{ "text-anchor": "middle" }, CHART.top + CHART.height];
  return [
    up.ticks.map(([at, text]) => [
      chartRule("grid", 0, at, 1, at),
      svg("text", { x: CHART.left - 7, y: chartY(at), dy: 4, "text-anchor": "end" }, text),
    ]),
    across.ticks.map(([at, text]) => [
      chartRule("grid", at, 0, at, 1),
      svg("text", { x: chartX(at), y: floor + 17, ...middle }, text),
    ]),
    svg("text", { x: chartX(0.5), y: floor + 35, ...middle }, across.title),
    svg("text", { transform: `translate(10 ${chartY(0.5)}) rotate(-90)`, ...middle }, up.title),
  ];
}

function shareAxis(title, top = 1) {
  return { title, ticks: QUARTERS.map((at) => [at, `${Math.round(100 * at * top)}%`]) };
}

/** `series` are {name, points}, the panel's first. Pointing at a name in the legend picks its line out. */
function lineChart({ label, across, up, series, behind, hasMarkers = true }) {
  const drawn = series.map(({ points }, number) => seriesShapes(number, points, hasMarkers));
  const pickOut = (chosen) => drawn.forEach((shapes) => shapes.classList.toggle("faded", !!chosen && shapes !== chosen));
  const key = ({ name }, number) =>
    el(
      "li",
      { onpointerenter: () => pickOut(drawn[number]), onpointerleave: () => pickOut(null) },
      seriesKey(number, hasMarkers),
      el("span", name),
    );
  return el(
    "figure.chart",
    svg(
      "svg",
      { viewBox: "0 0 372 282", role: "img", "aria-label": label },
      chartAxes(across, up),
      behind,
      drawn.toReversed(),
    ),
    el("ul.legend", { "aria-label": "Legend" }, series.map(key)),
  );
}
