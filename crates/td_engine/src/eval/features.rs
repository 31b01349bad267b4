//! Global input features: gold, remaining plies, free tiles and the best harvests. A pair of values
//! is ordered mover, opponent.

use super::overlap::Overlaps;
use super::shape::*;
use crate::game::position::Position;
use crate::game::tile::{PAYOUT, Tile};
use crate::math::ln;

/// Channel 0 of a cell is not learned. It encodes the size of the cell's harvest, with ties broken
/// by the cheaper tile, so that max pooling finds each side's best harvest.
const HARVEST_FLOWER_STEP: i16 = 32;
const HARVEST_TILE_STEP: i16 = 8;
/// A full star on soil.
// Not exported.
pub const MAX_HARVEST_CHANNEL: i16 = 24 * HARVEST_FLOWER_STEP + 3 * HARVEST_TILE_STEP;

pub fn encode_harvest_line(harvest_size: usize) -> i16 {
    HARVEST_FLOWER_STEP * harvest_size as i16
}

pub fn encode_harvest_centre(tile: Tile) -> i16 {
    HARVEST_TILE_STEP * (3 - (tile as i16).min(3))
}

/// Returns the number of flowers harvested and the tile that is planted on.
#[inline(always)]
fn decode_harvest(channel: i16) -> (usize, Tile) {
    let neighbours = (channel / HARVEST_FLOWER_STEP) as usize;
    let tile = Tile::ON_FIELD[3 - (channel / HARVEST_TILE_STEP) as usize % 4];
    (neighbours + usize::from(neighbours > 0), tile)
}

pub struct GlobalFeatures<'a> {
    position: &'a Position,
    /// The size of each side's best harvest, and its profit if that side can afford it.
    harvest_sizes: [usize; 2],
    profits: [i32; 2],
}

impl<'a> GlobalFeatures<'a> {
    /// `harvest_maxima` are the pooled values of channel 0.
    #[inline(always)]
    pub fn new(position: &'a Position, harvest_maxima: [i16; 2]) -> Self {
        let harvests = harvest_maxima.map(decode_harvest);
        let compute_profit = |k: usize| {
            let cost = position.costs().get_cost(harvests[k].1);
            i32::from(cost <= position.gold_pair()[k]) * (PAYOUT[harvests[k].0] - cost).max(0)
        };
        Self {
            position,
            harvest_sizes: harvests.map(|harvest| harvest.0),
            profits: [compute_profit(0), compute_profit(1)],
        }
    }

    #[inline(always)]
    pub fn compute_scalars(&self) -> [f32; SCALAR_FEATURES] {
        let (position, costs) = (self.position, self.position.costs());
        let gold = position.gold_pair().map(|gold| gold as f32);
        let profits = self.profits.map(|profit| profit as f32);
        let (lead, plies) = (gold[0] - gold[1], position.plies_left() as f32);
        let soil_count = position.count(Tile::Soil) as f32;
        let to_float = |flag: bool| f32::from(u8::from(flag));
        let softsign = |x: f32, scale: f32| x / (scale + x.abs());
        // Gold is measured in overwrites, which generalizes to other tile costs.
        let overwrites = gold.map(|gold| gold / costs.get_cost(Tile::Tulip).max(1) as f32);

        let (mut scalars, mut length) = ([0.0; SCALAR_FEATURES], 0);
        let mut push = |values: &[f32]| {
            scalars[length..][..values.len()].copy_from_slice(values);
            length += values.len();
        };
        push(&gold.map(|gold| 0.5 * ln(gold + 10.0) - 2.3));
        push(&overwrites.map(|count| count.min(24.0) / 8.0 - 1.0));
        push(&overwrites.map(|count| count.min(12.0) as i32 as f32 / 4.0 - 2.0));
        push(&overwrites.map(|count| count.min(4.0) as i32 as f32 / 2.0 - 2.0));
        push(&overwrites.map(|count| to_float(count < 1.0)));
        push(&position.gold_pair().map(|gold| to_float(costs.get_cost(Tile::Grass) > gold)));
        push(&profits.map(|profit| 0.5 * ln(1.0 + profit / 8.0)));
        // The lead after the mover's best harvest, after the opponent's, and after both.
        push(&[profits[0], -profits[1]].map(|profit| softsign(lead + profit, 32.0)));
        push(&[softsign(lead + profits[0] - profits[1], 32.0)]);
        // The surplus over 1 gold for each remaining turn.
        push(&gold.map(|gold| softsign(gold - plies / 2.0, 16.0)));
        push(&[3.0, 24.0, 200.0].map(|scale| softsign(lead, scale)));
        push(&[2.0 * lead / (gold[0] + gold[1] + 20.0), softsign(lead, 2.0 * plies + 1.0)]);
        push(&[plies / 256.0, 4.0 / (4.0 + plies), 32.0 / (32.0 + plies)]);
        // Daisies make the last move.
        push(&[position.side() as u8 as f32 * 8.0 / (8.0 + plies)]);
        push(&[soil_count / 128.0 - 1.0, 8.0 / (8.0 + soil_count)]);
        push(&[(position.width() * position.height()) as f32 / 128.0 - 1.0]);
        push(&[position.count(Tile::Grass) as f32 / 32.0]);
        scalars
    }

    /// Returns the bucket rows of the features whose exact value matters.
    #[inline(always)]
    pub fn compute_buckets(&self, overlaps: [Overlaps; 2]) -> [u16; BUCKET_FEATURES] {
        let (mut rows, mut length, mut first_row) = ([0; BUCKET_FEATURES], 0, 0);
        let mut push = |value: i32, min: i32, max: i32| {
            rows[length] = (first_row + value.clamp(min, max) - min) as u16;
            (length, first_row) = (length + 1, first_row + max - min + 1);
        };
        let (position, [own_profit, other_profit]) = (self.position, self.profits);
        let (cost, plies) = (position.costs().get_cost(Tile::Tulip), position.plies_left() as i32);
        let count_overwrites = |gold: i32| gold.checked_div(cost).unwrap_or(3);
        let [own, other] = position.gold_pair();
        for (gold, harvest_size) in [own, other].into_iter().zip(self.harvest_sizes) {
            let remainder = gold.checked_rem(cost).unwrap_or(0);
            push(10 * count_overwrites(gold).min(3) + remainder.min(9), 0, 39);
            push(harvest_size as i32, 3, 12);
        }
        push(own - other, -12, 12);
        push(own + own_profit - other - other_profit, -12, 12);
        push(count_overwrites(own) - count_overwrites(other), -3, 3);
        push(count_overwrites(own + own_profit) - count_overwrites(other), -7, 7);
        push(count_overwrites(own) - count_overwrites(other + other_profit), -7, 7);
        push(plies.min(14 - plies % 2), 1, 14);
        push([1, 4, 8, 16].into_iter().filter(|&threshold| cost >= threshold).count() as i32, 0, 4);
        for (own, other) in overlaps[0].into_iter().zip(overlaps[1]) {
            for [centre, gaps] in [own, other] {
                push(centre as i32, 0, CENTRE_CLASSES as i32 - 1);
                push(gaps as i32, 0, GAP_CLASSES as i32 - 1);
            }
        }
        debug_assert_eq!((length, first_row as usize), (BUCKET_FEATURES, BUCKET_ROWS));
        rows
    }
}
