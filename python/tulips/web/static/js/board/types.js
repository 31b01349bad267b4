// The JSON that the board's server sends, in addition to the shared types.

/** @import { Frame, Game, Move, Side } from "../shared/types.js" */

/**
 * @typedef {object} Config
 * @property {string | null} opponent The name of the `--opponent`.
 * @property {string | null} replayDirectory
 * @property {string} saveDirectory
 * @property {number[]} levelElos
 * @property {number} topElo
 * @property {number} maxFileBytes
 * @property {{ key: string, title: string }[]} lessons
 */

/**
 * @typedef {object} Session
 * @property {Record<string, string>} link The parameters of the request that opens this game.
 * @property {Side[]} humanSides Empty unless the game can be played.
 * @property {boolean} awaitsOpponent
 * @property {("custom" | "assisted")[]} flags What keeps the game from being rated.
 * @property {string} warning
 * @property {boolean} [isFirstVisit]
 */

/**
 * The game after a command. Its frames start at `firstPly`, which is 0 for a different game.
 * @typedef {Game & Session & { firstPly: number }} Update
 */

/**
 * @typedef {object} Progress
 * @property {number | null} rating
 * @property {number} ratedGameCount
 * @property {number} suggestedElo
 * @property {number | null} puzzleRating
 * @property {number} puzzleCount
 * @property {number} solvedCount
 * @property {string[]} completedLessons
 * @property {{ showStars?: boolean, theme?: string }} settings
 * @property {string} warning
 */

/**
 * @typedef {object} Candidate
 * @property {Move} move
 * @property {number} winChance
 * @property {number} lead
 * @property {number} visits
 * @property {boolean} isProven
 * @property {Move[]} line
 */

/** @typedef {{ frame: Frame, bestMove: Move, theme: string, difficulty: number, isOwn: boolean }} Puzzle */

/**
 * @typedef {object} LessonState
 * @property {Frame[]} frames
 * @property {string} text
 * @property {string} failureText Empty unless the last move was rejected.
 * @property {Move[]} solutions Empty once the lesson is complete.
 */

/**
 * A row of `tulips games`.
 * @typedef {object} Row
 * @property {number | null} game
 * @property {string} file
 * @property {string} tulips
 * @property {string} daisies
 * @property {string[]} displayNames
 * @property {Side | null} loser_seat
 * @property {number} tulips_gold
 * @property {number} daisies_gold
 * @property {number} plies
 * @property {number} width
 * @property {number} height
 * @property {string} cause
 * @property {string} detail
 */

/**
 * @typedef {object} Standing
 * @property {string} name
 * @property {number} games
 * @property {number} wins
 * @property {number} losses
 * @property {number} forfeits
 * @property {number | null} elo Null, like `low` and `high`, where the games set no bound.
 * @property {number | null} low
 * @property {number | null} high
 */

export {};
