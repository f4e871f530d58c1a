// A table that sorts by any column and shows a page at a time.

const PAGE_ROWS = 15;

/**
 * Returns a node with `show(columns, rows)`.
 * A column is { title, value(row), show?(value, row), words?, help?, always? }.
 * One with no value in any row is left out, unless it is `always` there.
 */
function table({ sortBy, descending = false } = {}) {
  const grid = element("table");
  const pager = element("div.pager");
  const node = element("div", element("div.scroller", grid), pager);
  let columns, rows, page;

  function sort() {
    const { value } = columns.find((column) => column.title === sortBy) ?? {};
    if (value) {
      const keyed = rows.map((row) => [value(row), row]);
      keyed.sort(([first], [second]) =>
        isMissing(first) || isMissing(second)
          ? isMissing(first) - isMissing(second)
          : order(first, second) * (descending ? -1 : 1));
      rows = keyed.map(([, row]) => row);
    }
    turnTo(0);
  }

  function heading({ title, words, help = "" }) {
    const onclick = () => {
      descending = sortBy === title && !descending;
      sortBy = title;
      sort();
    };
    const ariaSort = sortBy === title ? (descending ? "descending" : "ascending") : null;
    return element(words ? "th.words" : "th", { ariaSort, title: help }, element("button", { onclick }, title));
  }

  const cell = ({ value, show = figure, words }, row) =>
    element(words ? "td.words" : "td", show(value(row), row));

  function turnTo(wanted) {
    page = wanted;
    const start = page * PAGE_ROWS;
    const shown = rows.slice(start, start + PAGE_ROWS);
    const body = shown.map((row) => element("tr", columns.map((column) => cell(column, row))));
    fill(grid, element("thead", element("tr", columns.map(heading))), element("tbody", body));
    const step = (label, by, disabled) => element("button", { disabled, onclick: () => turnTo(page + by) }, label);
    pager.hidden = rows.length <= PAGE_ROWS;
    fill(pager, `${figure(start + 1)} to ${figure(start + shown.length)} of ${figure(rows.length)}`,
      step("Previous", -1, page === 0), step("Next", 1, start + PAGE_ROWS >= rows.length));
  }

  node.show = (allColumns, allRows) => {
    const hasValue = ({ value }) => allRows.some((row) => (value(row) ?? "") !== "");
    [columns, rows] = [allColumns.filter((column) => column.always || hasValue(column)), allRows];
    sort();
    return node;
  };
  return node;
}
