//! The encoding that is shared by every learning interface. `docs/learning.md` defines it.

use crate::game::position::Position;
use crate::game::tile::{CELLS, Cell, Side, Tile};
use crate::math::ln;

pub const VERSION: u32 = 1;
pub const PLANES: usize = 9;

/// An observation.
pub type Planes = [[u8; CELLS]; PLANES];
/// 1 for each legal action, and otherwise 0.
pub type Mask = [u8; CELLS];

/// Linear up to 128, where single units matter, then logarithmic up to 255 for 200,000.
#[inline(always)]
fn encode_gold(gold: i32) -> u8 {
    match gold {
        ..=128 => gold as u8,
        _ => (128.5 + 127.0 * ln(gold as f32 / 128.0) / ln(200_000.0 / 128.0)) as u8,
    }
}

/// Writes the observation of `side`.
#[inline(always)]
pub fn encode_planes(position: &Position, side: Side, planes: &mut Planes) {
    let tile_planes = [side.flower(), side.other().flower(), Tile::Soil, Tile::Grass, Tile::Rocks];
    for (plane, kind) in planes.iter_mut().zip(tile_planes) {
        *plane = map_tiles(position, |tile| if tile == kind { 255 } else { 0 });
    }
    let turns_left = (position.plies_left() + side as usize) / 2;
    let scalars = [
        encode_gold(position.gold(side)),
        encode_gold(position.gold(side.other())),
        turns_left as u8,
        255 * side as u8,
    ];
    for (plane, scalar) in planes[tile_planes.len()..].iter_mut().zip(scalars) {
        *plane = [scalar; CELLS];
    }
}

/// The mover's affordable cells.
#[inline(always)]
pub fn encode_mask(position: &Position) -> Mask {
    let can_afford = |tile: Tile| position.can_afford(tile);
    let (soil, grass, rocks, flower) = (
        can_afford(Tile::Soil),
        can_afford(Tile::Grass),
        can_afford(Tile::Rocks),
        can_afford(Tile::Tulip),
    );
    map_tiles(position, |tile| {
        let is_flower = (tile == Tile::Tulip) | (tile == Tile::Daisy);
        u8::from(
            (tile == Tile::Soil) & soil
                | (tile == Tile::Grass) & grass
                | (tile == Tile::Rocks) & rocks
                | is_flower & flower,
        )
    })
}

/// Writes the `weights` of some actions as a distribution over all actions.
pub fn encode_policy(weights: &[(Cell, f32)], policy: &mut [f32; CELLS]) {
    let total: f32 = weights.iter().map(|(_, weight)| weight).sum();
    policy.fill(0.0);
    weights.iter().for_each(|(cell, weight)| policy[cell.index()] += weight / total);
}

/// For each game, copies every cell of every plane from the cell whose index is in `sources`.
pub fn permute_planes(inputs: &[Planes], sources: &[[u8; CELLS]], outputs: &mut [Planes]) {
    for ((input, sources), output) in inputs.iter().zip(sources).zip(outputs) {
        for (input, output) in input.iter().zip(output) {
            *output = sources.map(|source| input[source as usize]);
        }
    }
}

/// Unlike `array::map`, this is always inlined, and so is compiled for the caller's instruction set.
#[inline(always)]
fn map_tiles(position: &Position, value: impl Fn(Tile) -> u8) -> [u8; CELLS] {
    let mut plane = [0; CELLS];
    for (pixel, &tile) in plane.iter_mut().zip(position.tiles()) {
        *pixel = value(tile);
    }
    plane
}
