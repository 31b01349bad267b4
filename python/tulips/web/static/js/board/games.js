// The standings and the list of games, each of which links to its review.

/** @import { Row, Standing } from "./types.js" */
import { createHtml, getElement, mountButtonGroup, onClick } from "../shared/dom.js";
import { formatCount, formatInteger } from "../shared/format.js";
import { SIDES } from "../shared/state.js";
import { request } from "./server.js";
import { board, refreshProgress } from "./state.js";

const filterForm = /** @type {HTMLFormElement} */ (getElement("filters"));
/** Whether the person's saved games are listed, instead of the replay directory. */
let isSaved = true;
/** Only the response to the latest request for rows is rendered. */
let latestRequestNumber = 0;

/** @param {string} label Shown in place of the column heading on a phone. @param {Node | string} content */
function createCell(label, content) {
  const cell = createHtml("td", {}, content);
  cell.dataset.label = label;
  return cell;
}

/** @param {Row} row */
function createGameRow(row) {
  const stem = row.file.replace(/\.json$/, "");
  const href = `#${new URLSearchParams(isSaved ? { game: stem } : { file: row.file })}`;
  const date = isSaved && stem.replace(/^(.{10})-(\d\d)(\d\d)\d\d-\w+$/, "$1 $2:$3");
  const link = createHtml("a", { href }, date || String(row.game ?? stem));
  const playerCells = SIDES.map((side, seat) => {
    const cell = createHtml(
      "td",
      { className: `seat ${side}`, title: row[side] },
      row.displayNames[seat],
    );
    if (row.loser_seat && row.loser_seat !== side)
      cell.append(createHtml("b", { className: "winner" }, "won"));
    return cell;
  });
  const cause = row.cause === "interrupted" ? "unfinished" : row.cause;
  return createHtml(
    "tr",
    { onclick: (event) => event.target === link || link.click() },
    createCell("Game", link),
    ...playerCells,
    createCell("Gold", `${formatInteger(row.tulips_gold)} : ${formatInteger(row.daisies_gold)}`),
    createCell("Moves", `${row.plies}`),
    createCell("Field", `${row.width} × ${row.height}`),
    Object.assign(createCell("Ending", cause), { title: row.detail }),
  );
}

/** Keep the first `offset` rows, and append the next page. @param {number} offset */
async function loadRows(offset) {
  const filters = Object.fromEntries([...new FormData(filterForm)].filter(([, value]) => value));
  const requestNumber = ++latestRequestNumber;
  /** @type {{ rows: Row[], matchCount: number, totalCount: number }} */
  const { rows, matchCount, totalCount } = await request("filter_games", {
    is_saved: isSaved,
    filters,
    offset,
  });
  if (requestNumber !== latestRequestNumber) return;
  if (!offset) getElement("game-rows").replaceChildren();
  getElement("game-rows").append(...rows.map(createGameRow));
  const count = `${formatInteger(matchCount)} of ${formatInteger(totalCount)}`;
  getElement("game-count").textContent = totalCount ? count : "none yet";
  getElement("more-games").hidden = offset + rows.length >= matchCount;
}

/** Create a button that lists its `count` games. @param {number} count @param {Record<string, string>} filters */
function createCountButton(count, filters) {
  function onclick() {
    for (const select of filterForm.querySelectorAll("select"))
      select.value = filters[select.name] ?? "";
    loadRows(0);
  }
  return count ? createHtml("button", { className: "link", onclick }, formatInteger(count)) : "0";
}

/** @param {number | null} elo */
const formatElo = (elo) => (elo === null ? "?" : `${Math.round(elo)}`.replace("-", "−"));

/** @param {Standing} standing */
function createStandingRow({ name, games, wins, losses, forfeits, elo, low, high }) {
  const draws = games - wins - losses;
  return createHtml(
    "tr",
    {},
    createHtml("th", { scope: "row", title: name }, name),
    createCell("Elo", formatElo(elo)),
    createCell("95%", `${formatElo(low)} to ${formatElo(high)}`),
    createCell("Score", games ? `${((100 * (wins + draws / 2)) / games).toFixed(1)}%` : ""),
    createCell("Won", createCountButton(wins, { winner: name })),
    createCell("Drawn", formatInteger(draws)),
    createCell("Lost", createCountButton(losses, { loser: name })),
    createCell("Forfeits", createCountButton(forfeits, { loser: name, cause: "forfeit" })),
  );
}

async function loadStandings() {
  /** @type {{ players: Standing[], caption: string }} */
  const { players, caption } = await request("get_standings");
  const ranking = players.toSorted((first, second) => (second.elo ?? 0) - (first.elo ?? 0));
  getElement("standings").hidden = !players.length || isSaved;
  getElement("standing-rows").replaceChildren(...ranking.map(createStandingRow));
  getElement("standings-caption").textContent = caption;
}

async function reloadGames() {
  const requestNumber = ++latestRequestNumber;
  getElement("game-count").textContent = "reading…";
  getElement("saved-games-note").hidden = !isSaved;
  if (isSaved) getElement("standings").hidden = true;
  /** @type {{ players: string[][], causes: string[], sizes: string[] }} */
  const { players, causes, sizes } = await request("scan_games", { is_saved: isSaved });
  if (requestNumber !== latestRequestNumber) return;
  /** @type {Record<string, string[]>} */
  const values = {
    seat: SIDES,
    cause: ["forfeit", ...causes],
    size: ["small", "medium", "large", ...sizes],
  };
  for (const select of filterForm.querySelectorAll("select")) {
    const entries = [
      ["", "any"],
      ...(values[select.name]?.map((value) => [value, value]) ?? players),
    ];
    const options = entries.map(([value, text]) =>
      createHtml("option", { value, selected: value === select.value }, text),
    );
    select.replaceChildren(...options);
  }
  await loadRows(0);
  await (isSaved ? refreshProgress() : loadStandings());
}

function renderSavedGamesNote() {
  const { rating, ratedGameCount } = board.progress;
  const ratingText =
    rating === null
      ? "Finish a game against the computer to get a rating."
      : `Your rating is ${formatInteger(rating)}, from ${formatCount(ratedGameCount, "game")}.`;
  const text = `${ratingText} Your games are saved as replays in ${board.config.saveDirectory}`;
  getElement("saved-games-note").textContent = text;
}

export function mountGames() {
  const { replayDirectory } = board.config;
  const setPressedSource = mountButtonGroup("game-sources", (source) => {
    isSaved = source === "saved";
    setPressedSource(source);
    reloadGames();
  });
  isSaved = !replayDirectory;
  setPressedSource(isSaved ? "saved" : "directory");
  getElement("game-sources").hidden = !replayDirectory;
  getElement("directory-name").textContent = replayDirectory;
  filterForm.addEventListener("change", () => loadRows(0));
  onClick("more-games", () => loadRows(getElement("game-rows").children.length));
  board.watch(["progress"], renderSavedGamesNote);
  board.watch(["mode", "reconnectCount"], () => board.mode === "games" && reloadGames());
}
