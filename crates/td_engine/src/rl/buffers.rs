//! The per-slot inputs and outputs of a batch, which are split among threads with the slots.

use super::encoding::{Mask, Planes, encode_mask, encode_planes};
use super::env::EnvState;
use crate::game::tile::{CELLS, Cell};
use crate::simd::{Kernel, Simd, SimdBackend};

/// Slices with one element per slot.
pub trait SlotSlices: Send + Sized {
    /// The elements of the first `count` slots, and the rest.
    fn split(self, count: usize) -> (Self, Self);
}

impl SlotSlices for () {
    fn split(self, _: usize) -> (Self, Self) {
        ((), ())
    }
}

/// The actions of a step, and its outputs for the side that acts.
pub struct StepSlices<'a> {
    pub actions: &'a [Cell],
    pub rewards: &'a mut [f32],
    /// 0 while the game continues, and then 1 plus the discriminant of its `Termination`.
    pub terminations: &'a mut [u8],
    pub gold_changes: &'a mut [[i32; 2]],
}

impl SlotSlices for StepSlices<'_> {
    fn split(mut self, count: usize) -> (Self, Self) {
        let head = (|| {
            Some(Self {
                actions: self.actions.split_off(..count)?,
                rewards: self.rewards.split_off_mut(..count)?,
                terminations: self.terminations.split_off_mut(..count)?,
                gold_changes: self.gold_changes.split_off_mut(..count)?,
            })
        })();
        (head.expect("every slice has an element per slot"), self)
    }
}

/// The output buffers for observations and action masks.
pub struct ObservationSlices<'a> {
    pub planes: &'a mut [Planes],
    pub masks: &'a mut [Mask],
}

impl SlotSlices for ObservationSlices<'_> {
    fn split(self, count: usize) -> (Self, Self) {
        let (planes, masks) = (self.planes.split_at_mut(count), self.masks.split_at_mut(count));
        (Self { planes: planes.0, masks: masks.0 }, Self { planes: planes.1, masks: masks.1 })
    }
}

impl ObservationSlices<'_> {
    /// Writes the agent's observation and mask for each of `states`.
    pub fn write(self, states: &[EnvState]) {
        SimdBackend::best().run((self, states));
    }
}

impl Kernel for (ObservationSlices<'_>, &[EnvState]) {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, _: S) {
        let (ObservationSlices { planes, masks }, states) = self;
        for ((state, planes), mask) in states.iter().zip(planes).zip(masks) {
            let position = state.game.position();
            encode_planes(position, state.agent_side, planes);
            *mask = if state.game.is_over() { [0; CELLS] } else { encode_mask(position) };
        }
    }
}
