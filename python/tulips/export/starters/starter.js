// A starter bot for Tulips and Daisies. Paste it into CodinGame, or try:
//
//     tulips match bot.js random
//
// It searches one move ahead. To improve it, delay a harvest while its star can still grow, and
// block the opponent's stars. Log with console.error; standard output is for moves.
// CodinGame and the arena both provide `readline`.

const DIRECTIONS = [
  [0, 1],
  [1, 0],
  [1, 1],
  [1, -1],
];

// PAYOUT[n] is the gold for n flowers: the sum of the first n Fibonacci numbers.
const PAYOUT = [0, 1];
while (PAYOUT.length <= 25) PAYOUT.push(PAYOUT.at(-1) + PAYOUT.at(-2) + 1);

// Counts the consecutive own flowers from (row, col) in one direction, without that tile.
function countRun(field, row, col, rowStep, colStep, flower) {
  let count = 0;
  while (field[row + (count + 1) * rowStep]?.[col + (count + 1) * colStep] === flower) count++;
  return count;
}

function chooseMove(field, flower, gold, costs) {
  let bestMove = [0, 0];
  let bestScore = -Infinity;
  for (let row = 0; row < field.length; row++) {
    for (let col = 0; col < field[row].length; col++) {
      const cost = costs[field[row][col]];
      if (cost > gold) continue; // An unaffordable move forfeits the game.
      let neighbourCount = 0;
      let harvested = 0;
      for (const [rowStep, colStep] of DIRECTIONS) {
        const count =
          countRun(field, row, col, rowStep, colStep, flower) +
          countRun(field, row, col, -rowStep, -colStep, flower);
        neighbourCount += count;
        if (count >= 3) harvested += count;
      }
      const earned = harvested ? PAYOUT[harvested + 1] : 0;
      const score = earned - cost + 0.5 * neighbourCount;
      if (score > bestScore) {
        bestMove = [row, col];
        bestScore = score;
      }
    }
  }
  return bestMove;
}

function readIntegers() {
  return readline().split(" ").map(Number);
}

const [_width, height] = readIntegers();
const [soil, grass, rocks, flowerCost] = readIntegers();
const costs = { S: soil, G: grass, R: rocks, T: flowerCost, D: flowerCost };
const flower = readline().startsWith("tulips") ? "T" : "D";
// Each turn starts with the number of turns left.
while (readline()) {
  const [gold, _opponentGold] = readIntegers();
  const field = Array.from({ length: height }, () => readline());
  console.log(chooseMove(field, flower, gold, costs).join(" "));
}
