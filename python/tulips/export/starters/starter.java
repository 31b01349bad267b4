// A starter bot for Tulips and Daisies. Paste it into CodinGame, or try:
//
//     tulips match bot.java random
//
// It searches one move ahead. To improve it, delay a harvest while its star can still grow, and
// block the opponent's stars. Log to standard error; standard output is for moves.

import java.util.Scanner;

class Player {
    static final int[][] DIRECTIONS = {{0, 1}, {1, 0}, {1, 1}, {1, -1}};
    // The order of the tiles in `costs`.
    static final String TILES = "SGRTD";

    // The gold for a harvest: the sum of the first Fibonacci numbers, one for each flower.
    static int getPayout(int flowers) {
        int sum = 0;
        for (int term = 1, next = 1; flowers > 0; flowers--) {
            sum += term;
            next += term;
            term = next - term;
        }
        return sum;
    }

    // Counts the consecutive own flowers from (row, col) in one direction, without that tile.
    static int countRun(String[] field, int row, int col, int rowStep, int colStep, char flower) {
        int r = row + rowStep, c = col + colStep;
        boolean isOnField = 0 <= r && r < field.length && 0 <= c && c < field[r].length();
        if (!isOnField || field[r].charAt(c) != flower) return 0;
        return 1 + countRun(field, r, c, rowStep, colStep, flower);
    }

    static int[] chooseMove(String[] field, char flower, int gold, int[] costs) {
        int[] bestMove = {0, 0};
        double bestScore = Double.NEGATIVE_INFINITY;
        for (int row = 0; row < field.length; row++) {
            for (int col = 0; col < field[row].length(); col++) {
                int cost = costs[TILES.indexOf(field[row].charAt(col))];
                if (cost > gold) continue; // An unaffordable move forfeits the game.
                int neighbourCount = 0, harvested = 0;
                for (int[] step : DIRECTIONS) {
                    int count = countRun(field, row, col, step[0], step[1], flower)
                        + countRun(field, row, col, -step[0], -step[1], flower);
                    neighbourCount += count;
                    if (count >= 3) harvested += count;
                }
                int earned = harvested > 0 ? getPayout(harvested + 1) : 0;
                double score = earned - cost + 0.5 * neighbourCount;
                if (score > bestScore) {
                    bestMove = new int[] {row, col};
                    bestScore = score;
                }
            }
        }
        return bestMove;
    }

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int width = in.nextInt(), height = in.nextInt();
        int soil = in.nextInt(), grass = in.nextInt(), rocks = in.nextInt();
        int flowerCost = in.nextInt();
        int[] costs = {soil, grass, rocks, flowerCost, flowerCost};
        String ownSide = in.next(), opponentSide = in.next();
        char flower = ownSide.equals("tulips") ? 'T' : 'D';
        while (in.hasNextInt()) {
            int turnsLeft = in.nextInt(), gold = in.nextInt(), opponentGold = in.nextInt();
            String[] field = new String[height];
            for (int row = 0; row < height; row++) field[row] = in.next();
            int[] move = chooseMove(field, flower, gold, costs);
            System.out.println(move[0] + " " + move[1]);
        }
    }
}
