//! A one-ply heuristic player: it extends its own stars, blocks the opponent's, and harvests.

use crate::game::arms::{ArmCodes, CODES, DIGIT_WEIGHTS, decode_arm, stars};
use crate::game::position::Position;
use crate::game::tile::{CELLS, Cell, Side, Tile};
use crate::rng::Rng;
use std::sync::OnceLock;

/// The weights of the terms in a move's score.
#[derive(Clone, Copy)]
pub struct Style {
    pub building: f32,
    pub spoiling: f32,
    pub harvesting: f32,
    pub cost_penalty: f32,
}

impl Style {
    pub const BALANCED: Self =
        Self { building: 1.0, spoiling: 0.8, harvesting: 0.4, cost_penalty: 0.5 };
    /// Builds one large star, and ignores the opponent.
    pub const BUILDER: Self =
        Self { building: 1.0, spoiling: 0.0, harvesting: 0.02, cost_penalty: 0.5 };
    /// Overwrites whatever the opponent plants, for as long as it has gold.
    pub const SPOILER: Self =
        Self { building: 0.02, spoiling: 1.0, harvesting: 0.4, cost_penalty: -0.1 };
    /// Plants on free tiles only, so that the opponent runs out of gold first.
    pub const MISER: Self =
        Self { building: 0.5, spoiling: 1.0, harvesting: 4.0, cost_penalty: 20.0 };
}

struct ArmWeights {
    /// The arm's factor in a star's potential. Each flower multiplies a harvest by the golden
    /// ratio, and is discounted for each other tile between it and the centre.
    factor: f32,
    /// The relative change of the potential, by the planting side and the tile's index in the arm.
    growth: [[f32; 3]; 2],
}

/// The table of weights, indexed by the star's side and the arm's code.
fn get_arm_weights() -> &'static [[ArmWeights; CODES]; 2] {
    static TABLE: OnceLock<[[ArmWeights; CODES]; 2]> = OnceLock::new();
    let compute_factor = |code: usize, side: Side| {
        let (mut flowers, mut discount) = (0.0, 1.0);
        for tile in decode_arm(code, side) {
            flowers += match tile {
                Tile::Tulip => discount,
                Tile::Soil | Tile::Grass => 0.1 * discount,
                _ => 0.0,
            };
            discount *= match tile {
                Tile::Soil | Tile::Grass => 0.7,
                Tile::Rocks => 0.5,
                Tile::Daisy => 0.3,
                Tile::Wall => 0.0,
                Tile::Tulip => 1.0,
            };
        }
        crate::math::exp(0.48 * flowers)
    };
    let compute_weights = |code: usize, side: Side| {
        let compute_growth = |planter: Side, radix: u8| {
            let (planted, radix) = (planter.flower() as usize, radix as usize);
            compute_factor(code - code / radix % 6 * radix + planted * radix, side)
                / compute_factor(code, side)
                - 1.0
        };
        ArmWeights {
            factor: compute_factor(code, side),
            growth: Side::BOTH
                .map(|planter| DIGIT_WEIGHTS.map(|radix| compute_growth(planter, radix))),
        }
    };
    TABLE.get_or_init(|| {
        Side::BOTH.map(|side| std::array::from_fn(|code| compute_weights(code, side)))
    })
}

#[derive(Default)]
pub struct Greedy {
    codes: ArmCodes,
}

impl Greedy {
    /// Every affordable move with its score, roughly in gold.
    pub fn scores(&mut self, position: &Position, style: Style) -> Vec<(Cell, f32)> {
        self.codes.update(position);
        let (side, stars) = (position.side(), stars());
        let (own_weights, opponent_weights) =
            (&get_arm_weights()[side as usize], &get_arm_weights()[side.other() as usize]);
        let mut gains = [0.0; CELLS + 1];
        position.cells().for_each(|centre| {
            let codes = self.codes.by_cell[centre.index()];
            let compute_potential = |arms: &[ArmWeights]| {
                codes.iter().map(|&code| arms[code as usize].factor).product::<f32>()
            };
            let (own_potential, opponent_potential) = (
                style.building * compute_potential(own_weights),
                style.spoiling * compute_potential(opponent_weights),
            );
            for (&code, cells) in codes.iter().zip(&stars[centre.index()].arms) {
                let (own_growth, opponent_growth) = (
                    own_weights[code as usize].growth[side as usize],
                    opponent_weights[code as usize].growth[side as usize],
                );
                for k in 0..3 {
                    gains[cells[k] as usize] +=
                        own_potential * own_growth[k] - opponent_potential * opponent_growth[k];
                }
            }
        });
        let turns = position.turns_left();
        let must_harvest = turns <= 2 || !position.can_afford(Tile::Tulip);
        let harvesting = if must_harvest { style.harvesting.max(2.0) } else { style.harvesting };
        let score_move = |cell: Cell| {
            let effect = position.effect(cell);
            match (effect.flowers, position.plies_left()) {
                (_, 1) => effect.profit() as f32,
                (0, _) => {
                    2.5 * gains[cell.index()].max(0.0).sqrt()
                        - style.cost_penalty * effect.cost as f32
                }
                _ => harvesting * effect.profit() as f32,
            }
        };
        position.affordable_cells().map(|cell| (cell, score_move(cell))).collect()
    }

    /// The move with the highest score, with noise to break near ties. The game must not be over.
    pub fn choose(&mut self, position: &Position, style: Style, rng: &mut Rng) -> Cell {
        let noisy_scores = self
            .scores(position, style)
            .into_iter()
            .map(|(cell, score)| (cell, score + 0.3 * rng.gen_unit()));
        noisy_scores.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Cell(0), |best| best.0)
    }
}
