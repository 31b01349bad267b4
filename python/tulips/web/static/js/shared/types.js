// The JSON of `serialization.py`, and the page's own record types.

/** @typedef {"tulips" | "daisies"} Side */
/** @typedef {[row: number, col: number]} Move */
/** @typedef {"best" | "good" | "inaccuracy" | "mistake" | "blunder"} Grade */

/**
 * The member names of `tulips.Termination`.
 * @typedef {"LAST_TURN" | "NO_AFFORDABLE_TILE" | "UNAFFORDABLE_TILE" | "OFF_FIELD"
 *   | "UNREADABLE_ANSWER" | "NO_ANSWER" | "LATE_ANSWER" | "EARLY_EXIT" | "CRASH" | "CLOSED_OUTPUT"
 *   | "ENDLESS_LINE" | "TIMEOUT" | "ADJUDICATED" | "RESIGNED" | "UNFINISHED" | "OTHER"} Termination
 */

/**
 * @typedef {object} Outcome
 * @property {Side | null} winner
 * @property {Termination} termination
 * @property {string} cause The termination in a few words.
 * @property {string} text The whole result as a sentence.
 */

/**
 * A harvest that `side` can make by planting at `move`.
 * @typedef {{ side: Side, move: Move, tiles: Move[], earned: number }} Harvest
 */

/**
 * @typedef {object} Turn
 * @property {Side} side
 * @property {Move | null} move Null for a forfeit.
 * @property {number} ms
 * @property {string} comment
 * @property {string} stderr
 * @property {string} input What the referee sent for this turn.
 * @property {number} [cost]
 * @property {number} [earned]
 * @property {Move[]} [harvestedTiles]
 */

/**
 * A position, and the turn that led to it.
 * @typedef {object} Frame
 * @property {string[]} rows
 * @property {[number, number]} gold
 * @property {Side} side The side to move.
 * @property {number} turnsLeft
 * @property {string} notation
 * @property {Outcome | null} outcome
 * @property {Record<string, number>} costs By tile letter.
 * @property {string} affordableLetters The letters of the tiles that `side` can pay for.
 * @property {Harvest[]} harvests The available harvests of both sides, largest first.
 * @property {Turn | null} turn
 */

/**
 * @typedef {object} Participants
 * @property {string[]} players The stored names, in seat order.
 * @property {string[]} displayNames
 * @property {Side | null} humanSide The side that texts address as "you".
 */

/** @typedef {Participants & { seed: string | null, outcome: Outcome, frames: Frame[] }} Game */

/**
 * A part of a sentence, which may refer to `tiles` or to a `ply`.
 * @typedef {{ text: string, tiles?: Move[], ply?: number | null }} Span
 */

/**
 * The engine's judgement of a move. Win chances and leads are those of `side`.
 * @typedef {object} Judgement
 * @property {number} ply
 * @property {Side} side
 * @property {Move | null} move
 * @property {Grade} grade
 * @property {boolean} isGood
 * @property {string} title
 * @property {Span[]} explanation
 * @property {Span[]} feedback An explanation that does not reveal `betterMove`.
 * @property {Move | null} betterMove
 * @property {Move[]} betterLine
 * @property {Move[]} playedLine
 * @property {Move[]} tiles
 * @property {number} repeatCount
 * @property {number} winChance
 * @property {number} lead
 * @property {number} bestWinChance
 * @property {number} bestLead
 */

/**
 * @typedef {object} Review
 * @property {Judgement[]} mistakes The turning point is first.
 * @property {Judgement[]} finds
 * @property {Span[]} summary
 * @property {(number | null)[]} winChances Of the tulips, by ply.
 * @property {(number | null)[]} leads Of the tulips, by ply.
 * @property {(Grade | null)[]} grades By ply minus 1.
 * @property {Partial<Record<Side, number | null>>} accuracy
 * @property {number | null} turningPoint
 * @property {number} progress
 */

/** @typedef {{ move: Move, isGood: boolean, spans: Span[] }} Attempt */

/**
 * The reviewed move that is open.
 * @typedef {object} Selection
 * @property {Judgement} judgement
 * @property {string} tab "better", "played" or "retry".
 * @property {Attempt} [attempt] The last move that was tried in a retry.
 * @property {boolean} [isSolved]
 */

export {};
