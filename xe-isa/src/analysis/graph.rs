//! The control-flow graph: where one lane can go.

use super::Flow;
use super::leaders::{Offsets, outline};
use crate::{COMPACT_BYTES, Platform, Slot, slots};
use alloc::vec;
use alloc::vec::Vec;

/// The blocks of some code, and the ways between them.
///
/// A call leads to the next instruction, so each subroutine is a graph of its own.
#[derive(Clone, Debug)]
pub struct Graph<'code> {
    platform: Platform,
    code: &'code [u8],
    blocks: Vec<Block>,
    leaders: Offsets,
}

/// Instructions that run from the first to the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Block {
    /// The offset of its first instruction.
    pub start: usize,
    /// The offset of its last instruction.
    pub last: usize,
    /// The offset past its last instruction.
    pub end: usize,
    /// Where its last instruction leads.
    pub flow: Flow,
    /// The index of the next block, if a lane can fall into it.
    pub next: Option<usize>,
    /// The index of the block that it branches to.
    pub target: Option<usize>,
    /// The index of the block that it calls.
    pub callee: Option<usize>,
}

impl Block {
    /// Returns the indices of the blocks that a lane can go to.
    pub fn successors(&self) -> impl Iterator<Item = usize> + use<> {
        let target = self.target.filter(|&target| Some(target) != self.next);
        self.next.into_iter().chain(target)
    }
}

impl<'code> Graph<'code> {
    /// Cuts code into blocks. An instruction that cannot be decoded counts as leading to the next.
    pub fn new(platform: Platform, code: &'code [u8]) -> Self {
        let outline = outline(platform, code);
        let mut exits = outline.exits.iter().peekable();
        let mut blocks = Vec::new();
        let mut start = 0;
        let inner_leaders = outline.leaders.iter().filter(|&offset| offset < code.len());
        for end in inner_leaders.chain([code.len()]).skip(1) {
            let mut last = (end - 1) / COMPACT_BYTES * COMPACT_BYTES;
            if !outline.starts.contains(last) {
                last -= COMPACT_BYTES;
            }
            let exit = exits.next_if(|exit| exit.offset == last);
            blocks.push(Block {
                start,
                last,
                end,
                flow: exit.map_or(Flow::Next, |exit| exit.flow),
                next: None,
                target: None,
                callee: None,
            });
            start = end;
        }
        let mut graph = Self {
            platform,
            code,
            blocks,
            leaders: outline.leaders,
        };
        for index in 0..graph.blocks.len() {
            graph.link(index);
        }
        graph
    }

    fn link(&mut self, index: usize) {
        let mut block = self.blocks[index];
        if block.flow.reaches_next() && index + 1 < self.blocks.len() {
            block.next = Some(index + 1);
        }
        let starting_at = |offset: Option<i64>| {
            let offset = usize::try_from(offset?).ok()?;
            self.block_at(offset)
                .filter(|&found| self.blocks[found].start == offset)
        };
        match block.flow {
            Flow::Jump { target, .. } => block.target = starting_at(target),
            Flow::Call { target } => block.callee = starting_at(target),
            Flow::Break { loop_end, .. } => {
                let after_loop = starting_at(Some(loop_end)).map(|last| last + 1);
                block.target = after_loop.filter(|&found| found < self.blocks.len());
            }
            _ => {}
        }
        self.blocks[index] = block;
    }

    pub(crate) fn leaders(&self) -> &Offsets {
        &self.leaders
    }

    /// Returns the platform of the code.
    pub fn platform(&self) -> Platform {
        self.platform
    }

    /// Returns the code.
    pub fn code(&self) -> &'code [u8] {
        self.code
    }

    /// Returns the blocks in the order of their offsets.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// Returns the index of the block that holds a byte.
    pub fn block_at(&self, offset: usize) -> Option<usize> {
        let index = self.blocks.partition_point(|block| block.end <= offset);
        (index < self.blocks.len()).then_some(index)
    }

    /// Returns the instructions of a block.
    pub fn slots(&self, block: &Block) -> impl Iterator<Item = Slot<'code>> + use<'code> {
        slots(self.platform, &self.code[..block.end]).starting_at(block.start)
    }

    /// Returns the instruction that holds a byte.
    pub fn slot_at(&self, offset: usize) -> Option<Slot<'code>> {
        let block = &self.blocks[self.block_at(offset)?];
        self.slots(block).find(|slot| slot.end() > offset)
    }

    /// Tells for each block whether a lane can get there from the start or from one of the other
    /// entries, also through calls.
    pub fn reachable(&self, entries: &[usize]) -> Vec<bool> {
        let mut is_reached = vec![false; self.blocks.len()];
        let entries = entries.iter().chain(&[0]);
        let mut pending: Vec<_> = entries.filter_map(|&entry| self.block_at(entry)).collect();
        while let Some(index) = pending.pop() {
            if !core::mem::replace(&mut is_reached[index], true) {
                let block = &self.blocks[index];
                pending.extend(block.successors().chain(block.callee));
            }
        }
        is_reached
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{END, code};

    fn successors(source: &str) -> Vec<Vec<usize>> {
        let code = code(Platform::Xe2, source);
        let graph = Graph::new(Platform::Xe2, &code);
        let of_block = |block: &Block| block.successors().collect();
        graph.blocks().iter().map(of_block).collect()
    }

    #[test]
    fn a_goto_takes_its_lanes_to_the_second_label() {
        let source = format!("(f0.0) goto (16|M0) near far\nnop\nnear: nop\nfar: {END}");
        assert_eq!(successors(&source), [vec![1, 3], vec![2], vec![3], vec![]]);
    }

    #[test]
    fn a_break_leads_past_its_while() {
        let source = format!("top: break (16|M0) last last\nlast: (f0.0) while (16|M0) top\n{END}");
        assert_eq!(successors(&source), [vec![2], vec![2, 0], vec![]]);
    }
}
