//! The edges of a graph, seen from where they lead.

use super::{Block, Graph};
use alloc::vec;
use alloc::vec::Vec;

pub struct Predecessors {
    branches: Lists,
    calls: Lists,
}

/// One list of blocks for each block, all in one allocation.
struct Lists {
    starts: Vec<usize>,
    blocks: Vec<usize>,
}

impl Lists {
    fn inverse<Targets: IntoIterator<Item = usize>>(
        graph: &Graph<'_>,
        targets: impl Fn(&Block) -> Targets,
    ) -> Self {
        let mut starts = vec![0; graph.blocks().len() + 1];
        for target in graph.blocks().iter().flat_map(&targets) {
            starts[target] += 1;
        }
        // Each start is first the end of its list, and moves down as the list fills.
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut blocks = vec![0; total];
        for (index, block) in graph.blocks().iter().enumerate() {
            for target in targets(block) {
                starts[target] -= 1;
                blocks[starts[target]] = index;
            }
        }
        Self { starts, blocks }
    }

    fn of(&self, block: usize) -> &[usize] {
        &self.blocks[self.starts[block]..self.starts[block + 1]]
    }
}

impl Predecessors {
    pub fn new(graph: &Graph<'_>) -> Self {
        Self {
            branches: Lists::inverse(graph, Block::successors),
            calls: Lists::inverse(graph, |block| block.callee),
        }
    }

    /// Returns the blocks from which a lane can go to this one.
    pub fn of(&self, block: usize) -> &[usize] {
        self.branches.of(block)
    }

    pub fn callers_of(&self, block: usize) -> &[usize] {
        self.calls.of(block)
    }
}
