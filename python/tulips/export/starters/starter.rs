// A starter bot for Tulips and Daisies. Paste it into CodinGame, or try:
//
//     tulips match bot.rs random
//
// It searches one move ahead. To improve it, delay a harvest while its star can still grow, and
// block the opponent's stars. Log to standard error; standard output is for moves.

use std::collections::HashMap;

const DIRECTIONS: [(i32, i32); 4] = [(0, 1), (1, 0), (1, 1), (1, -1)];

/// The gold for a harvest: the sum of the first Fibonacci numbers, one for each flower.
fn get_payout(flowers: i32) -> i32 {
    let (mut sum, mut term, mut next) = (0, 1, 1);
    for _ in 0..flowers {
        sum += term;
        (term, next) = (next, term + next);
    }
    sum
}

/// Count, in each direction, the own flowers that a new one at (row, col) would join.
fn count_neighbours(field: &[Vec<u8>], row: i32, col: i32, flower: u8) -> [i32; 4] {
    let tile = |r: i32, c: i32| field.get(r as usize)?.get(c as usize);
    let count_run = |row_step: i32, col_step: i32| {
        let is_own_flower =
            |step: &i32| tile(row + step * row_step, col + step * col_step) == Some(&flower);
        (1..).take_while(is_own_flower).count() as i32
    };
    DIRECTIONS
        .map(|(row_step, col_step)| count_run(row_step, col_step) + count_run(-row_step, -col_step))
}

fn choose_move(
    field: &[Vec<u8>],
    flower: u8,
    gold: i32,
    costs: &HashMap<u8, i32>,
) -> (usize, usize) {
    let (mut best_move, mut best_score) = ((0, 0), f64::NEG_INFINITY);
    for (row, tiles) in field.iter().enumerate() {
        for (col, tile) in tiles.iter().enumerate() {
            if costs[tile] > gold {
                continue; // An unaffordable move forfeits the game.
            }
            let counts = count_neighbours(field, row as i32, col as i32, flower);
            let harvested: i32 = counts.iter().filter(|&&count| count >= 3).sum();
            let earned = match harvested {
                0 => 0,
                _ => get_payout(harvested + 1),
            };
            let neighbour_count: i32 = counts.iter().sum();
            let score = f64::from(earned - costs[tile]) + 0.5 * f64::from(neighbour_count);
            if score > best_score {
                (best_move, best_score) = ((row, col), score);
            }
        }
    }
    best_move
}

/// Returns the next line of input, and exits at the end of the input.
fn read_line() -> String {
    let mut text = String::new();
    if std::io::stdin().read_line(&mut text).unwrap() == 0 {
        std::process::exit(0);
    }
    text.trim().to_string()
}

fn read_integers<const N: usize>() -> [i32; N] {
    let text = read_line();
    let mut tokens = text.split(' ');
    std::array::from_fn(|_| tokens.next().unwrap().parse().unwrap())
}

fn main() {
    let [_width, height] = read_integers();
    let [soil, grass, rocks, flower_cost] = read_integers();
    let prices = [soil, grass, rocks, flower_cost, flower_cost];
    let costs: HashMap<u8, i32> = "SGRTD".bytes().zip(prices).collect();
    let is_tulips = read_line().starts_with("tulips");
    let flower = if is_tulips { b'T' } else { b'D' };
    loop {
        let [_turns_left] = read_integers();
        let [gold, _opponent_gold] = read_integers();
        let field: Vec<Vec<u8>> = (0..height).map(|_| read_line().into_bytes()).collect();
        let (row, col) = choose_move(&field, flower, gold, &costs);
        println!("{row} {col}");
    }
}
