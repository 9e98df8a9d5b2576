// The address says what is shown, so that reload and Back work, and any view can be linked to.

const FIRST_VIEW = { case: null, search: "", filter: "all", sort: "", order: "ascending", page: 1, alarm: 50 };

function viewInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const view = Object.fromEntries(Object.entries(FIRST_VIEW).map(([key, usual]) => [key, given.get(key) ?? usual]));
  return { ...view, page: Math.max(1, Math.floor(Number(view.page)) || 1) };
}

/** Only what differs from the first view is written. */
function addressOf(view) {
  const changed = Object.keys(FIRST_VIEW).filter((key) => view[key] !== FIRST_VIEW[key]);
  const pairs = changed.map((key) => `${key}=${encodeURIComponent(String(view[key]).toWellFormed())}`);
  return `#${pairs.join("&") || "cases"}`;
}
