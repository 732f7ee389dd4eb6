//! Finds the loops of a graph, and how they nest.
//!
//! A search in depth finds the edges that lead back. Inner loops are then merged into their headers
//! first, so the time stays close to linear however deep they nest.

use super::{Counts, Graph, Predecessors};
use alloc::vec;
use alloc::vec::Vec;

/// The loops of a [`Graph`].
#[derive(Clone, Debug, Default)]
pub struct Loops {
    loops: Vec<Loop>,
    innermost: Vec<Option<usize>>,
}

/// Blocks that a lane can run through again and again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loop {
    /// The index of the block through which it is entered.
    pub header: usize,
    /// The index of its block that stands last in the code.
    pub last: usize,
    /// The index of the loop around it.
    pub parent: Option<usize>,
    /// The number of loops that it is in, itself included.
    pub depth: u32,
}

/// The order in which a search in depth enters the blocks.
struct Search {
    order: Vec<usize>,
    /// For each block, its place in the order.
    entered: Vec<usize>,
    /// For each block, the length of the order when the search left it.
    left: Vec<usize>,
}

impl Search {
    const UNSEEN: usize = usize::MAX;

    /// Each block that no earlier one leads to starts a search of its own, as a subroutine does.
    fn new(graph: &Graph<'_>) -> Self {
        let blocks = graph.blocks();
        let mut search = Self {
            order: Vec::with_capacity(blocks.len()),
            entered: vec![Self::UNSEEN; blocks.len()],
            left: vec![0; blocks.len()],
        };
        let mut path = Vec::new();
        for root in 0..blocks.len() {
            search.enter(root, &mut path);
            while let Some(&block) = path.last() {
                let mut successors = blocks[block].successors();
                match successors.find(|&next| search.entered[next] == Self::UNSEEN) {
                    Some(next) => search.enter(next, &mut path),
                    None => {
                        search.left[block] = search.order.len();
                        path.pop();
                    }
                }
            }
        }
        search
    }

    fn enter(&mut self, block: usize, path: &mut Vec<usize>) {
        if self.entered[block] == Self::UNSEEN {
            self.entered[block] = self.order.len();
            self.order.push(block);
            path.push(block);
        }
    }

    /// Tells whether the search came to a block by way of another.
    fn is_below(&self, block: usize, other: usize) -> bool {
        (self.entered[other]..self.left[other]).contains(&self.entered[block])
    }
}

/// Says for each block which header it has been merged into.
struct Nesting {
    /// The header of the innermost loop around each block, not counting one that it starts itself.
    around: Vec<Option<usize>>,
    /// A step on the way to the outermost header so far.
    outermost: Vec<usize>,
    is_header: Vec<bool>,
}

impl Nesting {
    fn new(graph: &Graph<'_>, search: &Search) -> Self {
        let count = graph.blocks().len();
        let predecessors = Predecessors::new(graph);
        let mut nesting = Self {
            around: vec![None; count],
            outermost: (0..count).collect(),
            is_header: vec![false; count],
        };
        let mut pending = Vec::new();
        for &header in search.order.iter().rev() {
            // An edge from elsewhere enters the loop in the middle. Compilers write none.
            let inside = |block: usize| {
                let all = predecessors.of(block).iter().copied();
                all.filter(|&earlier| search.is_below(earlier, header))
            };
            pending.extend(inside(header));
            nesting.is_header[header] = !pending.is_empty();
            while let Some(block) = pending.pop() {
                let block = nesting.find_outermost(block);
                if block != header {
                    nesting.around[block] = Some(header);
                    nesting.outermost[block] = header;
                    pending.extend(inside(block));
                }
            }
        }
        nesting
    }

    fn find_outermost(&mut self, mut block: usize) -> usize {
        while self.outermost[block] != block {
            self.outermost[block] = self.outermost[self.outermost[block]];
            block = self.outermost[block];
        }
        block
    }
}

impl Loops {
    /// Finds them. Edges that lead back to one block close one loop together.
    pub fn new(graph: &Graph<'_>) -> Self {
        let search = Search::new(graph);
        let nesting = Nesting::new(graph, &search);
        let mut found = Self {
            loops: Vec::new(),
            innermost: vec![None; graph.blocks().len()],
        };
        found.number_as_tree(&nesting);
        for (block, around) in nesting.around.iter().enumerate() {
            let outer = around.and_then(|header| found.innermost[header]);
            found.innermost[block] = found.innermost[block].or(outer);
            if let Some(index) = found.innermost[block] {
                found.loops[index].last = block;
            }
        }
        for index in (0..found.loops.len()).rev() {
            let Loop { parent, last, .. } = found.loops[index];
            if let Some(parent) = parent {
                found.loops[parent].last = found.loops[parent].last.max(last);
            }
        }
        found
    }

    fn number_as_tree(&mut self, nesting: &Nesting) {
        let headers = (0..nesting.around.len()).filter(|&block| nesting.is_header[block]);
        let mut headers: Vec<_> = headers.collect();
        headers.sort_by_key(|&header| nesting.around[header]);
        let directly_in = |outer: Option<usize>| {
            let start = headers.partition_point(|&header| nesting.around[header] < outer);
            let end = headers.partition_point(|&header| nesting.around[header] <= outer);
            headers[start..end].iter().rev().copied()
        };
        let mut pending: Vec<_> = directly_in(None).collect();
        while let Some(header) = pending.pop() {
            let parent = nesting.around[header].and_then(|outer| self.innermost[outer]);
            self.innermost[header] = Some(self.loops.len());
            self.loops.push(Loop {
                header,
                last: header,
                parent,
                depth: parent.map_or(1, |parent| self.loops[parent].depth + 1),
            });
            pending.extend(directly_in(Some(header)));
        }
    }

    /// Returns all loops. Each is followed by those inside it, in the order of their offsets.
    pub fn all(&self) -> &[Loop] {
        &self.loops
    }

    /// Returns the index of the innermost loop that holds a block.
    pub fn around(&self, block: usize) -> Option<usize> {
        self.innermost[block]
    }

    /// Sums the counts of the blocks for each loop, with those of the loops inside it.
    pub fn counts(&self, of_blocks: &[Counts]) -> Vec<Counts> {
        let mut sums = vec![Counts::default(); self.loops.len()];
        for (innermost, &counts) in self.innermost.iter().zip(of_blocks) {
            if let Some(index) = *innermost {
                sums[index] += counts;
            }
        }
        for (index, inner) in self.loops.iter().enumerate().rev() {
            if let Some(parent) = inner.parent {
                let counts = sums[index];
                sums[parent] += counts;
            }
        }
        sums
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Platform;
    use crate::testing::{END, code};
    use alloc::collections::BTreeSet;

    /// Returns the depth and the number of instructions of each loop.
    fn tree(source: &str) -> Vec<[u32; 2]> {
        let code = code(Platform::Xe2, source);
        let graph = Graph::new(Platform::Xe2, &code);
        let loops = Loops::new(&graph);
        let counts = loops.counts(&Counts::of_blocks(&graph));
        let pairs = loops.all().iter().zip(counts);
        pairs
            .map(|(found, counts)| [found.depth, counts.instructions])
            .collect()
    }

    #[test]
    fn inner_loops_follow_their_outer_one() {
        let source = format!(
            "outer: nop
             first: nop\n(f0.0) jmpi first
             second: (f0.0) jmpi second
             (f0.0) jmpi outer
             after: (f0.0) jmpi after\n{END}"
        );
        assert_eq!(tree(&source), [[1, 5], [2, 2], [2, 1], [1, 1]]);
    }

    #[test]
    fn a_branch_back_is_no_loop_unless_it_can_repeat() {
        assert!(tree(&format!("jmpi later\nearlier: {END}\nlater: jmpi earlier")).is_empty());
    }

    #[test]
    fn a_subroutine_has_loops_too() {
        let source = format!("call (1|M0) r9.0 sub\n{END}\nsub: (f0.0) jmpi sub\nret (1|M0) r9.0");
        assert_eq!(tree(&source), [[1, 1]]);
    }

    /// Returns the blocks that can be reached from some others without passing one.
    fn reached(graph: &Graph<'_>, from: &[usize], avoided: usize) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        let mut pending = from.to_vec();
        while let Some(block) = pending.pop() {
            if found.insert(block) && block != avoided {
                pending.extend(graph.blocks()[block].successors());
            }
        }
        found
    }

    #[test]
    fn random_graphs_have_a_loop_for_each_edge_to_a_dominator() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let line = |index| format!("b{index}: (f0.0) jmpi b{}\n", random.usize(..9));
            let source: String = (0..9).map(line).collect();
            let code = code(Platform::Xe2, &(source + END));
            let graph = Graph::new(Platform::Xe2, &code);
            let loops = Loops::new(&graph);
            for (block, found) in graph.blocks().iter().enumerate() {
                let Some(header) = found.target else { continue };
                if header == block || !reached(&graph, &[0], header).contains(&block) {
                    let outward = |&index: &usize| loops.all()[index].parent;
                    let mut around = core::iter::successors(loops.around(block), outward);
                    assert!(around.any(|index| loops.all()[index].header == header));
                }
            }
        }
    }
}
