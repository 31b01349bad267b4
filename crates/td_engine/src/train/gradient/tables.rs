//! The weights, or their gradients, in the memory layout that training reads.

use super::floats::add_row;
use crate::eval::features::{encode_harvest_centre, encode_harvest_line};
use crate::eval::layers::Aligned;
use crate::eval::patterns::*;
use crate::eval::shape::*;
use crate::game::tile::Tile;

pub type Rows<const WIDTH: usize> = Vec<Aligned<[f32; WIDTH]>>;

/// As the matrices of `LAYOUT`, but with a row for each whole line in place of its factors.
pub struct Tables {
    pub lines: Rows<LINE_CHANNELS>,
    pub centres: Rows<CHANNELS>,
    pub arm_policy: Rows<ARM_POLICY_COLUMNS>,
    pub buckets: Rows<TRUNK_UNITS>,
    pub trunk: Rows<TRUNK_UNITS>,
    pub branches: Rows<{ 2 * BRANCH_UNITS }>,
    pub value: Rows<1>,
    pub policy: Rows<POLICY_WEIGHTS>,
}

impl Default for Tables {
    fn default() -> Self {
        Self {
            lines: allocate_rows(LINE_COUNT),
            centres: allocate_rows(LAYOUT[3].rows),
            arm_policy: allocate_rows(LAYOUT[4].rows),
            buckets: allocate_rows(LAYOUT[5].rows),
            trunk: allocate_rows(LAYOUT[6].rows),
            branches: allocate_rows(LAYOUT[7].rows),
            value: allocate_rows(LAYOUT[8].rows),
            policy: allocate_rows(LAYOUT[9].rows),
        }
    }
}

fn allocate_rows<const WIDTH: usize>(row_count: usize) -> Rows<WIDTH> {
    vec![Aligned([0.0; WIDTH]); row_count]
}

fn fill_rows<const WIDTH: usize>(rows: &mut Rows<WIDTH>, matrix: &[f32]) {
    rows.iter_mut().zip(matrix.as_chunks().0).for_each(|(row, values)| row.0 = *values);
}

fn drain_rows<const WIDTH: usize>(rows: &mut Rows<WIDTH>, flat: &mut Vec<f32>) {
    rows.iter_mut().for_each(|row| flat.extend(std::mem::replace(&mut row.0, [0.0; WIDTH])));
}

impl Tables {
    /// Sets the weights from a flat array, and the harvest channel to its fixed values.
    pub fn load(&mut self, weights: &[f32]) {
        let [
            plain_lines,
            arms,
            grass,
            centres,
            arm_policy,
            buckets,
            trunk,
            branches,
            value,
            policy,
        ] = split_matrices(weights);
        let (patterns, mut arms) = (get_patterns(), [arms, grass].concat());
        let arms = arms.as_chunks_mut::<LINE_CHANNELS>().0;
        for arm in GRASSLESS_ARM_COUNT..ARM_COUNT {
            let grassless = arms[patterns.grassless_arms[arm]];
            add_row(&mut arms[arm], &grassless);
        }
        let to_float = |channel: i16| channel as f32 / CELL_SCALE as f32;
        for (Aligned(line), factors) in self.lines.iter_mut().zip(&patterns.lines) {
            let mut sum = plain_lines.as_chunks().0[factors.plain_line];
            factors.arms.iter().for_each(|&arm| add_row(&mut sum, &arms[arm]));
            *line = sum;
            line[0] = to_float(encode_harvest_line(factors.harvest_size));
        }
        fill_rows(&mut self.centres, centres);
        for (Aligned(centre), tile) in self.centres.iter_mut().zip(Tile::ON_FIELD) {
            centre[0] = to_float(encode_harvest_centre(tile));
        }
        fill_rows(&mut self.arm_policy, arm_policy);
        fill_rows(&mut self.buckets, buckets);
        fill_rows(&mut self.trunk, trunk);
        fill_rows(&mut self.branches, branches);
        fill_rows(&mut self.value, value);
        fill_rows(&mut self.policy, policy);
    }

    /// The backward pass of `load`: returns the gradient as a flat array, and zeroes the tables.
    #[inline(always)]
    pub fn take_gradient(&mut self) -> Vec<f32> {
        let (mut plain_lines, mut arms) =
            (allocate_rows(PLAIN_LINE_COUNT), allocate_rows(ARM_COUNT));
        let patterns = get_patterns();
        for (Aligned(line), factors) in self.lines.iter_mut().zip(&patterns.lines) {
            let line = std::mem::replace(line, [0.0; LINE_CHANNELS]);
            add_row(&mut plain_lines[factors.plain_line].0, &line);
            for arm in factors.arms {
                add_row(&mut arms[arm].0, &line);
            }
        }
        for arm in GRASSLESS_ARM_COUNT..ARM_COUNT {
            let Aligned(grass) = arms[arm];
            add_row(&mut arms[patterns.grassless_arms[arm]].0, &grass);
        }
        plain_lines.iter_mut().chain(&mut arms).for_each(|row| row.0[0] = 0.0);
        self.centres.iter_mut().for_each(|row| row.0[0] = 0.0);
        let mut flat = Vec::with_capacity(count_weights());
        drain_rows(&mut plain_lines, &mut flat);
        drain_rows(&mut arms, &mut flat);
        drain_rows(&mut self.centres, &mut flat);
        drain_rows(&mut self.arm_policy, &mut flat);
        drain_rows(&mut self.buckets, &mut flat);
        drain_rows(&mut self.trunk, &mut flat);
        drain_rows(&mut self.branches, &mut flat);
        drain_rows(&mut self.value, &mut flat);
        drain_rows(&mut self.policy, &mut flat);
        flat
    }
}
