// A starter bot for Tulips and Daisies. Paste it into CodinGame, or try:
//
//     tulips match bot.cpp random
//
// It searches one move ahead. To improve it, delay a harvest while its star can still grow, and
// block the opponent's stars. Log to standard error; standard output is for moves.

// CodinGame compiles without optimization, so the source has to request it.
#pragma GCC optimize("O3,inline")

#include <iostream>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

using Field = std::vector<std::string>;

const int DIRECTIONS[4][2] = {{0, 1}, {1, 0}, {1, 1}, {1, -1}};

// The gold for a harvest: the sum of the first Fibonacci numbers, one for each flower.
int get_payout(int flowers) {
    int sum = 0, term = 1, next = 1;
    while (flowers--) {
        sum += term;
        term = std::exchange(next, term + next);
    }
    return sum;
}

// Counts, in one direction, the own flowers that a new one at (row, col) would join.
int count_neighbours(const Field& field, int row, int col, int row_step, int col_step,
                     char flower) {
    const int height = field.size(), width = field[0].size();
    int count = 0;
    for (int sign : {1, -1}) {
        int r = row + sign * row_step, c = col + sign * col_step;
        while (0 <= r && r < height && 0 <= c && c < width && field[r][c] == flower) {
            count++;
            r += sign * row_step;
            c += sign * col_step;
        }
    }
    return count;
}

std::pair<int, int> choose_move(const Field& field, char flower, int gold,
                                const std::map<char, int>& costs) {
    std::pair<int, int> best_move = {0, 0};
    double best_score = std::numeric_limits<double>::lowest();
    for (int row = 0; row < int(field.size()); row++) {
        for (int col = 0; col < int(field[row].size()); col++) {
            const int cost = costs.at(field[row][col]);
            if (cost > gold) continue;  // An unaffordable move forfeits the game.
            int neighbour_count = 0, harvested = 0;
            for (auto [row_step, col_step] : DIRECTIONS) {
                const int count = count_neighbours(field, row, col, row_step, col_step, flower);
                neighbour_count += count;
                if (count >= 3) harvested += count;
            }
            const int earned = harvested ? get_payout(harvested + 1) : 0;
            const double score = earned - cost + 0.5 * neighbour_count;
            if (score > best_score) {
                best_move = {row, col};
                best_score = score;
            }
        }
    }
    return best_move;
}

int main() {
    int width, height, soil, grass, rocks, flower_cost;
    std::string own_side, opponent_side;
    std::cin >> width >> height >> soil >> grass >> rocks >> flower_cost;
    std::cin >> own_side >> opponent_side;
    const std::map<char, int> costs = {
        {'S', soil}, {'G', grass}, {'R', rocks}, {'T', flower_cost}, {'D', flower_cost}};
    const char flower = own_side == "tulips" ? 'T' : 'D';
    int turns_left, gold, opponent_gold;
    while (std::cin >> turns_left >> gold >> opponent_gold) {
        Field field(height);
        for (std::string& tiles : field) std::cin >> tiles;
        const auto [row, col] = choose_move(field, flower, gold, costs);
        std::cout << row << ' ' << col << std::endl;
    }
}
