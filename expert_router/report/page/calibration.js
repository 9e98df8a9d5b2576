// The reliability diagram: the stated probability against how often the answer was right.

const PLOT = { left: 46, top: 10, width: 310, height: 180 };
const plotX = (value) => PLOT.left + value * PLOT.width;
const plotY = (value) => PLOT.top + (1 - value) * PLOT.height;

function plotLine(kind, x1, y1, x2, y2) {
  return svg("line", { class: kind, x1: plotX(x1), y1: plotY(y1), x2: plotX(x2), y2: plotY(y2) });
}

function calibrationAxes() {
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((tick) => [
    plotLine("grid", 0, tick, 1, tick),
    svg("text", { x: plotX(0) - 6, y: plotY(tick) + 3, "text-anchor": "end" }, percent(tick)),
    svg("text", { x: plotX(tick), y: plotY(0) + 16, "text-anchor": "middle" }, percent(tick)),
  ]);
  return [
    ticks,
    plotLine("ideal", 0, 0, 1, 1),
    svg("text", { x: plotX(0.5), y: plotY(0) + 32, "text-anchor": "middle" }, "stated probability"),
    svg(
      "text",
      { transform: `translate(9 ${plotY(0.5)}) rotate(-90)`, "text-anchor": "middle" },
      "correct",
    ),
  ];
}

function calibrationPoint({ stated, right, cases }, mostCases) {
  return svg(
    "g",
    {},
    svg("title", {}, `${plural(cases, "case")}: stated ${share(stated)}, right ${share(right.value)}`),
    plotLine("whisker", stated, right.ci[0], stated, right.ci[1]),
    svg("circle", { cx: plotX(stated), cy: plotY(right.value), r: 2.5 + 4 * Math.sqrt(cases / mostCases) }),
  );
}

function calibrationSection({ calibration: bins, estimates }) {
  const mostCases = Math.max(...bins.map((bin) => bin.cases));
  const label = "Reliability diagram. Its numbers follow as a table.";
  const rows = bins.map(({ range, cases, stated, right }) => [
    range.map(percent).join(" to "),
    count(cases),
    share(stated),
    withInterval(right, share),
  ]);
  return section(
    "Calibration",
    "Points below the diagonal are too sure. A larger point holds more cases. A failed case counts as sure and wrong.",
    svg(
      "svg",
      { class: "reliability", viewBox: "0 0 372 228", role: "img", "aria-label": label },
      calibrationAxes(),
      bins.map((bin) => calibrationPoint(bin, mostCases)),
    ),
    labelled("inline", [
      ["ECE", withInterval(estimates.ece, decimal)],
      ["Brier", withInterval(estimates.brier, decimal)],
    ]),
    folded("As numbers", dataTable("numbers", "Calibration", ["bin", "cases", "stated", "right"], rows)),
  );
}
