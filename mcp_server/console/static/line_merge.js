// Compare and merge texts by their lines. Texts from two rooms have no history in common, so Yjs cannot merge them.

const MOST_COMPARISONS = 25_000_000; // beyond that, all between the first and the last difference counts as changed

/** A longest run of lines that both lists have in order, as a map from places in `before` to places in `after`. */
function commonLines(before, after) {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const common = new Map();
  for (let place = 0; place < head; place++) common.set(place, place);
  const [rows, columns] = [before.length - head - tail, after.length - head - tail];
  if (rows * columns <= MOST_COMPARISONS) {
    const isSame = (row, column) => before[head + row] === after[head + column];
    const longest = Array.from({ length: rows + 1 }, () => new Uint16Array(columns + 1));
    for (let row = rows - 1; row >= 0; row--) {
      for (let column = columns - 1; column >= 0; column--) {
        longest[row][column] = isSame(row, column) ? longest[row + 1][column + 1] + 1 : Math.max(longest[row + 1][column], longest[row][column + 1]);
      }
    }
    for (let [row, column] = [0, 0]; row < rows && column < columns; ) {
      if (isSame(row, column)) common.set(head + row++, head + column++);
      else if (longest[row + 1][column] >= longest[row][column + 1]) row++;
      else column++;
    }
  }
  for (let left = tail; left > 0; left--) common.set(before.length - left, after.length - left);
  return common;
}

/** Cut the lists at each line that all of them have. Yields `{ parts, shared }`: each one's lines up to that line. */
function* stretches(first, ...others) {
  const lists = [first, ...others];
  const maps = others.map((other) => commonLines(first, other));
  let starts = lists.map(() => 0);
  for (const [place, line] of first.entries()) {
    if (!maps.every((map) => map.has(place))) continue;
    const ends = [place, ...maps.map((map) => map.get(place))];
    yield { parts: lists.map((list, index) => list.slice(starts[index], ends[index])), shared: [line] };
    starts = ends.map((end) => end + 1);
  }
  yield { parts: lists.map((list, index) => list.slice(starts[index])), shared: [] };
}

/** What turns one text into the other, as `{ from, removed, added }`, the last in the text first. */
export function changesBetween(before, after) {
  const changes = [];
  let from = 0;
  for (const { parts, shared } of stretches(before.split(/(?<=\n)/), after.split(/(?<=\n)/))) {
    const [removed, added] = parts.map((lines) => lines.join(""));
    if (removed !== added) changes.push({ from, removed, added });
    from += removed.length + shared.join("").length;
  }
  return changes.reverse();
}

const areSame = (one, other) => one.length === other.length && one.every((line, place) => line === other[place]);

/** Both sides' lines for one place, those that they share once. */
function together(mine, theirs, isOwn) {
  const lines = [];
  for (const { parts: [onlyMine, onlyTheirs], shared } of stretches(mine, theirs)) {
    const wasHalfTyped = (line) => !isOwn(line) && onlyTheirs.some((each) => each.startsWith(line));
    lines.push(...onlyMine.filter((line) => !wasHalfTyped(line)), ...onlyTheirs, ...shared);
  }
  return lines;
}

function mergedStretch(base, mine, theirs, isOwn) {
  if (areSame(mine, base) || areSame(mine, theirs)) return theirs;
  if (areSame(theirs, base)) return mine;
  const lines = together(mine, theirs, isOwn);
  if (!base.length) return lines;
  // Both have replaced the same lines. That is no conflict if they did so together, and one of them then added more.
  const areReplaced = [mine, theirs].every((side) => side.length && !side.some((line) => base.includes(line)));
  return areReplaced && (areSame(lines, mine) || areSame(lines, theirs)) ? lines : null;
}

/**
 * The text with both sides' changes to `base`, or null if they changed the same or neighbouring lines differently.
 * A line of `mine` that is not `isOwn` is another's, who may have typed on since.
 */
export function merged(base, mine, theirs, isOwn = () => true) {
  const lines = [];
  for (const { parts, shared } of stretches(...[base, mine, theirs].map((text) => text.split("\n")))) {
    const stretch = mergedStretch(...parts, isOwn);
    if (!stretch) return null;
    lines.push(stretch, shared);
  }
  return lines.flat().join("\n");
}
